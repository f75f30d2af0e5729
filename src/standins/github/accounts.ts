import { generateKeyPairSync, randomBytes, verify } from 'node:crypto'
import { ApiError, type User, type World } from './world.ts'

export type Access = 'read' | 'write'
export type Permissions = Partial<
  Record<'contents' | 'issues' | 'pull_requests' | 'checks' | 'statuses' | 'actions', Access>
>

export interface Credential {
  user: User
  /** Absent for a classic token, which may do all that its account may. */
  permissions?: Permissions
  /** The account that an App's token is for. */
  installedOn?: User
  expiresAt: number
}

export interface App {
  id: number
  slug: string
  privateKey: string
  publicKey: string
  user: User
  permissions: Permissions
  owners: User[]
}

const HOUR = 3_600_000

/** GitHub offers fine-grained tokens no permission for checks. */
const FINE_GRAINED: Permissions = {
  contents: 'write',
  issues: 'write',
  pull_requests: 'write',
  statuses: 'read',
  actions: 'read',
}

/** Tokens and Apps. */
export class Accounts {
  readonly #world: World
  readonly #credentials = new Map<string, Credential>()
  readonly #apps: App[] = []

  constructor(world: World) {
    this.#world = world
  }

  classicToken(login: string): string {
    return this.#issue('ghp', { user: this.#world.user(login), expiresAt: Infinity })
  }

  fineGrainedToken(login: string, permissions = FINE_GRAINED): string {
    return this.#issue('github_pat', { user: this.#world.user(login), permissions, expiresAt: Infinity })
  }

  /** Registers an App, installed on all repositories of the owners. */
  createApp(slug: string, owners: string[], permissions: Permissions = { ...FINE_GRAINED, checks: 'read' }): App {
    const keys = generateKeyPairSync('rsa', {
      modulusLength: 2048,
      privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
      publicKeyEncoding: { type: 'spki', format: 'pem' },
    })
    const world = this.#world
    const user = world.user(`${slug}[bot]`)
    const app = { id: world.nextId(), slug, ...keys, user, permissions, owners: owners.map((name) => world.user(name)) }
    this.#apps.push(app)
    return app
  }

  installationToken(app: App, installedOn: User): { token: string; expiresAt: number } {
    const expiresAt = this.#world.now() + HOUR
    const token = this.#issue('ghs', { user: app.user, permissions: app.permissions, installedOn, expiresAt })
    return { token, expiresAt }
  }

  /** Ends every installation token now, as the passing of an hour would. */
  expireAppTokens(): void {
    for (const credential of this.#credentials.values()) if (credential.installedOn) credential.expiresAt = 0
  }

  revoke(token: string): void {
    this.#credentials.delete(token)
  }

  credential(token: string): Credential | undefined {
    const credential = this.#credentials.get(token)
    return credential && credential.expiresAt > this.#world.now() ? credential : undefined
  }

  permits({ permissions }: Credential, permission: keyof Permissions, access: Access): boolean {
    return !permissions || permissions[permission] === 'write' || permissions[permission] === access
  }

  /** The App that signed a JSON Web Token. */
  app(jwt: string): App {
    const [header, claims, signature = ''] = jwt.split('.')
    const signed = Buffer.from(`${header}.${claims}`)
    const app = this.#apps.find(({ publicKey }) =>
      verify('sha256', signed, publicKey, Buffer.from(signature, 'base64url')),
    )
    if (!app) throw new ApiError(401, 'A JSON web token could not be decoded')
    return app
  }

  #issue(prefix: string, credential: Credential): string {
    const token = `${prefix}_standin${randomBytes(12).toString('hex')}`
    this.#credentials.set(token, credential)
    return token
  }
}
