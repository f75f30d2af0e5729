import { createPrivateKey } from 'node:crypto'
import { z } from 'zod'
import { Fault } from '../../../domain/problem.ts'
import { sameName } from '../names.ts'
import type { Options } from '../options.ts'
import type { Api, ApiHost } from './client.ts'
import { understand } from './errors.ts'
import { time } from './shapes.ts'

/** Long enough for a slow push to finish on the token that it began with. */
const RENEW_BEFORE_MS = 10 * 60_000

const installations = z.array(
  z.object({ id: z.number(), account: z.object({ login: z.string().optional() }).nullable() }),
)
const grant = z.object({ token: z.string(), expires_at: time })

/** A GitHub App's tokens, one for each owner that installed it. */
export class Installations {
  readonly #app: NonNullable<Options['app']>
  readonly #api: Api
  readonly #host: ApiHost
  readonly #grants = new Map<string, z.infer<typeof grant>>()
  readonly #renewals = new Map<string, Promise<string>>()

  constructor(app: NonNullable<Options['app']>, api: Api, host: ApiHost) {
    this.#app = app
    this.#api = api
    this.#host = host
  }

  /** What the App itself signs in with. */
  async jwt(): Promise<string> {
    const { default: sign } = await import('universal-github-app-jwt')
    const now = Math.floor(this.#api.now() / 1000)
    return (await sign({ id: this.#app.id, privateKey: this.#privateKey(), now })).token
  }

  async token(owner: string): Promise<string> {
    const held = this.#grants.get(owner)
    if (held && held.expires_at - this.#api.now() > RENEW_BEFORE_MS) return held.token
    const renewal = this.#renewals.get(owner) ?? this.#renew(owner).finally(() => this.#renewals.delete(owner))
    this.#renewals.set(owner, renewal)
    return renewal
  }

  discard(owner: string, token: string): void {
    if (this.#grants.get(owner)?.token === token) this.#grants.delete(owner)
  }

  async #renew(owner: string): Promise<string> {
    const all = await this.#api.list('/app/installations?per_page=100', installations)
    const installation = all.find(({ account }) => sameName(account?.login, owner))
    if (!installation) {
      throw new Fault(`The GitHub App is not installed for ${owner}`, `Install it there, under the App's "Install App"`)
    }
    const url = `/app/installations/${installation.id}/access_tokens`
    const granted = understand((await this.#api.exchange({ method: 'POST', url, data: {} })).data, grant, url)
    this.#host.conceal(granted.token)
    this.#grants.set(owner, granted)
    return granted.token
  }

  #privateKey(): string {
    const variable = this.#app.privateKeyEnv
    const pem = this.#host.secret(variable).replaceAll('\\n', '\n')
    try {
      return createPrivateKey(pem).export({ type: 'pkcs8', format: 'pem' }).toString()
    } catch (cause) {
      const fix = `Put the whole text of the App's .pem file into ${variable}, in double quotes`
      throw new Fault(`${variable} does not hold a private key`, fix, { cause })
    }
  }
}
