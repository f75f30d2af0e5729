import { mkdtemp, rm } from 'node:fs/promises'
import { createServer, type Server } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { getRequestListener } from '@hono/node-server'
import { closeServer, listenLocally } from '../../support/local-server.ts'
import { Accounts, type App, type Permissions } from './accounts.ts'
import { createApi } from './api.ts'
import { serveGit } from './git-http.ts'
import { Repository, type RepositorySettings } from './repository.ts'
import { Traffic } from './traffic.ts'
import { Webhooks } from './webhooks.ts'
import { type User, World } from './world.ts'

/** Starts a stand-in for GitHub on a free local port. `agent` is the login that `token` belongs to. */
export async function startGitHub({ agent = 'helper' } = {}): Promise<GitHub> {
  const world = new World(await mkdtemp(join(tmpdir(), 'standin-github-')))
  const server = createServer()
  world.url = `http://127.0.0.1:${await listenLocally(server)}`
  return new GitHub(world, server, agent)
}

export class GitHub {
  readonly url: string
  readonly apiUrl: string
  readonly agent: string
  /** A classic token of the agent's account. */
  readonly token: string
  readonly accounts: Accounts
  readonly webhooks: Webhooks
  readonly traffic: Traffic
  readonly #world: World
  readonly #server: Server
  readonly #agents: string[]

  constructor(world: World, server: Server, agent: string) {
    this.#world = world
    this.#server = server
    this.#agents = [agent]
    this.url = world.url
    this.apiUrl = world.apiUrl
    this.agent = agent
    this.accounts = new Accounts(world)
    this.webhooks = new Webhooks(world)
    this.traffic = new Traffic(world)
    this.token = this.accounts.classicToken(agent)

    const api = createApi(world, this.accounts)
    const serve = (request: Request) => {
      const { pathname } = new URL(request.url)
      if (pathname.startsWith('/api/')) return this.traffic.serve(request, api.fetch)
      return this.#serveLog(pathname) ?? serveGit(world, this.accounts, request)
    }
    const listener = getRequestListener(serve, { overrideGlobalObjects: false })
    server.on('request', (request, response) => void listener(request, response))
  }

  /** The agent may write to it. */
  createRepository(name: string, settings: RepositorySettings = {}): Repository {
    return new Repository(this.#world, name, { ...settings, writers: [...this.#agents, ...(settings.writers ?? [])] })
  }

  /** An App that is installed on the owners' repositories, present and future. */
  createApp(slug: string, owners: string[], permissions?: Permissions): App {
    const app = this.accounts.createApp(slug, owners, permissions)
    this.#agents.push(app.user.login)
    for (const { owner, writers } of this.#world.repositories) if (app.owners.includes(owner)) writers.add(app.user)
    return app
  }

  /** The account of a login, registered on first use. Assign to its `login` to rename it. */
  user(login: string): User {
    return this.#world.user(login)
  }

  /** Moves GitHub's clock. Going back, acting and going forward again makes history. */
  advance(ms: number): void {
    this.#world.advance(ms)
  }

  /** An entry of `sources` that polls this stand-in quickly, with `token` expected in `GITHUB_TOKEN`. */
  sourceEntry(...repositories: string[]) {
    const polling = { seconds: 0.4, requestsPerMinute: 60_000, ciQuietSeconds: 0 }
    return { kind: 'github', repositories, apiUrl: this.apiUrl, tokenEnv: 'GITHUB_TOKEN', polling }
  }

  async close(): Promise<void> {
    this.webhooks.stop()
    await closeServer(this.#server)
    await rm(this.#world.folder, { recursive: true, force: true, maxRetries: 3 })
  }

  /** Where a job's log is redirected to. Actions puts the time before each line. */
  #serveLog(pathname: string): Response | undefined {
    const [, name = '', id] = /^\/(.+)\/logs\/(\d+)$/.exec(pathname) ?? []
    const check = this.#world.findRepository(name)?.checks.find((candidate) => candidate.id === Number(id))
    return check && new Response(check.log.replace(/^/gm, `${new Date(check.at).toISOString()} `))
  }
}
