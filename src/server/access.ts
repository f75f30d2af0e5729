import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { isIP } from 'node:net'
import { hostname } from 'node:os'
import { parse, serialize } from 'hono/utils/cookie'
import { storedToken, storeToken, TOKEN_VARIABLE } from '../api/service-file.ts'
import type { Context } from '../context.ts'
import { Refusal } from '../domain/problem.ts'
import { Unauthorized } from './answers.ts'

const COOKIE_SECONDS = 30 * 86_400
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1)$/
const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i

/** Hashing first makes the time of the comparison tell nothing, not even a length. */
function matcherOf(secret: string): (given: string | undefined) => boolean {
  const expected = hash('sha256', secret, 'buffer')
  return (given) => given !== undefined && timingSafeEqual(hash('sha256', given, 'buffer'), expected)
}

/** Who may ask, and from where. */
export class Access {
  readonly token: string
  readonly #config: Context['config']
  readonly #boundTo: string
  readonly #cookie: { name: string; value: string }
  readonly #isToken: ReturnType<typeof matcherOf>
  readonly #isCookie: ReturnType<typeof matcherOf>

  constructor({ config, secrets }: Context) {
    const { stateDir, server } = config()
    this.token =
      secrets.optional(TOKEN_VARIABLE) ?? storedToken(stateDir) ?? storeToken(stateDir, randomBytes(24).toString('hex'))
    this.#config = config
    this.#boundTo = server.host.toLowerCase()
    const derived = (purpose: string) => createHmac('sha256', this.token).update(purpose).digest('hex')
    // A browser shares cookies among a host's ports, so each service needs a name of its own.
    this.#cookie = { name: `superagent-${derived('name').slice(0, 8)}`, value: derived('value') }
    this.#isToken = matcherOf(this.token)
    this.#isCookie = matcherOf(this.#cookie.value)
    secrets.conceal(this.token)
    secrets.conceal(this.#cookie.value)
  }

  /** Keeps out another site's pages, also one whose name was made to resolve to this machine. */
  checkSite({ host = '', origin }: IncomingHttpHeaders): void {
    const { publicUrl } = this.#config().server
    const [, address, name = address ?? ''] = HOST.exec(host.toLowerCase()) ?? []
    if (!this.#isOwnName(name) && name !== URL.parse(publicUrl ?? '')?.hostname) {
      throw new Refusal('forbidden', 'The Host header names another site. Behind a reverse proxy, set server.publicUrl')
    }
    if (origin === undefined || URL.parse(origin)?.host === host || origin === URL.parse(publicUrl ?? '')?.origin)
      return
    throw new Refusal('forbidden', 'The Origin header names another site. Behind a reverse proxy, set server.publicUrl')
  }

  checkToken({ authorization, cookie }: IncomingHttpHeaders): void {
    if (this.#isToken(authorization?.match(/^Bearer +(.+)$/i)?.[1])) return
    if (cookie && this.#isCookie(parse(cookie, this.#cookie.name)[this.#cookie.name])) return
    throw new Unauthorized(
      `Send "Authorization: Bearer TOKEN". The token is ${TOKEN_VARIABLE}, or else the file "token" in the state folder`,
    )
  }

  /** The `Set-Cookie` header that signs a browser in. */
  signIn(token: string, { origin }: IncomingHttpHeaders): string {
    if (!this.#isToken(token.trim())) throw new Unauthorized('That is not the token')
    return this.#setCookie(this.#cookie.value, COOKIE_SECONDS, origin)
  }

  signOut({ origin }: IncomingHttpHeaders): string {
    return this.#setCookie('', 0, origin)
  }

  #setCookie(value: string, maxAge: number, origin = ''): string {
    const secure = origin.startsWith('https:')
    return serialize(this.#cookie.name, value, { path: '/', httpOnly: true, sameSite: 'Strict', maxAge, secure })
  }

  /** No other site can pose under an address, so a service open to the network answers to any. */
  #isOwnName(name: string): boolean {
    if (LOOPBACK.test(name)) return true
    if (LOOPBACK.test(this.#boundTo)) return false
    return isIP(name) !== 0 || name === this.#boundTo || name === hostname().toLowerCase()
  }
}
