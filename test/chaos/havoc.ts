import { join } from 'node:path'
import Database from 'better-sqlite3'
import { SILENCE_LIMIT_MS } from '../../src/store/postgres.ts'
import { databaseFile } from '../../src/store/sqlite.ts'
import { pause } from '../../src/support/backoff.ts'
import type { seeded } from '../support/random.ts'
import type { Node } from './node.ts'
import type { People } from './people.ts'
import { killProcess, processesIn } from './processes.ts'
import type { Stage } from './stage.ts'

const AIMS = ['turn', 'write', 'eval', 'start', 'push', 'intake', 'launch', 'write', 'any', 'eval', 'intake', 'start']
const FLEET_MISHAPS = ['long freezes', 'PostgreSQL restarts', 'short freezes', 'long absences']
/** What people may do to bring such a moment about. */
const OCCASIONS = {
  intake: [
    ['stranger', 'github'],
    ['stranger', 'inbox'],
    ['musing', 'inbox'],
    ['greeting', 'feishu'],
  ],
  eval: [
    ['musing', 'inbox'],
    ['musing', 'inbox'],
    ['greeting', 'feishu'],
  ],
  write: [
    ['regretted', 'github'],
    ['greeting', 'feishu'],
  ],
}
/** How many times the length of a start a moment is waited for. */
const PATIENCE = 6

/** What the store says was under way. */
const RUNNING = `select 1 from assignments a where a.state = 'running' and`
const IN_HAND = `exists (select 1 from inputs i where i."ticketId" = a."ticketId" and i.state = 'taken')`
const UNDER_WAY = `select
  exists (select 1 from evals where state = 'running') as "an Eval",
  exists (${RUNNING} not ${IN_HAND}) as "a launch or a turn's end",
  exists (${RUNNING} ${IN_HAND}) as "a turn",
  exists (select 1 from writes where state = 'sending' and body like '%"retryAt":null%') as "a write"`

/** Kills and freezes the nodes, and kills their agents. */
export class Havoc {
  /** How often each thing was done, and what the kills hit. */
  readonly counts: Record<string, number> = { kills: 0 }
  /** When a node woke that had been frozen for long enough to be replaced. */
  readonly thaws: number[] = []
  readonly #stage: Stage
  readonly #people: People
  readonly #random: ReturnType<typeof seeded>
  readonly #away = new Map<Node, Promise<unknown>>()
  #patience = PATIENCE

  constructor(stage: Stage, people: People, random: ReturnType<typeof seeded>) {
    this.#stage = stage
    this.#people = people
    this.#random = random
  }

  /** Afterwards every node is starting or serving. */
  async wreak(kills: number, enough: AbortSignal): Promise<void> {
    const { pick } = this.#random
    for (let round = 0; round < kills && !enough.aborted; round++) {
      if (round % AIMS.length === 1) await this.#killAgent()
      if (this.#stage.postgres) await this.#upsetFleet(FLEET_MISHAPS[round % FLEET_MISHAPS.length])
      // A short run meets every aim.
      await this.#kill(await this.#someNode(), round < AIMS.length ? AIMS[round] : pick(AIMS))
    }
    await Promise.all(this.#away.values())
  }

  async #someNode(): Promise<Node> {
    if (this.#away.size > 1) await Promise.race(this.#away.values())
    return this.#random.pick(this.#stage.nodes.filter((node) => !this.#away.has(node)))
  }

  async #kill(node: Node, aim: string): Promise<void> {
    const reached = await this.#reach(node, aim)
    const starting = node.state === 'starting'
    await node.kill('SIGKILL')
    this.#count('kills')
    if (starting) this.#count('kills in start-up')
    else for (const what of await this.#underWay(node)) this.#count(`kills during ${what}`)
    if (reached && (aim === 'push' || aim === 'intake')) this.#count(`kills during ${aim === 'push' ? 'a push' : aim}`)
    node.start()
  }

  /** Waits for such a moment, or gives up on it. */
  async #reach(node: Node, aim: string): Promise<boolean> {
    const { next, below, pick } = this.#random
    const { moments, until } = this.#stage
    if (aim === 'start') return pause(next() * node.startMs).then(() => true)
    await until(() => node.state === 'serving', 5)
    if (aim === 'launch' || aim === 'any')
      return pause(next() * node.startMs * (aim === 'any' ? 3 : 1)).then(() => true)

    let passing = aim === 'turn' ? below(8) : aim === 'push' || aim === 'write' ? below(2) : 0
    const reached = new AbortController()
    const seen = () => passing-- === 0 && reached.abort()
    moments.on(aim, seen)
    if (aim in OCCASIONS) this.#people.begin(...pick(OCCASIONS[aim]))
    await pause(this.#patience * node.startMs, reached.signal)
    // Or a node that is never up for long enough would get nothing done.
    this.#patience = reached.signal.aborted ? PATIENCE : Math.min(2 * this.#patience, 4 * PATIENCE)
    moments.off(aim, seen)
    // On either side of the other party's taking it, and of the commit that records that.
    if (aim === 'intake' || below(2) === 0) await pause(below(aim === 'turn' ? 100 : 20))
    return reached.signal.aborted
  }

  async #underWay(node: Node): Promise<string[]> {
    const { postgres, databaseUrl } = this.#stage
    let row: object
    if (postgres) {
      row = (await postgres.query(UNDER_WAY, new URL(databaseUrl).pathname.slice(1))).rows[0]
    } else {
      // Read-only, so that recovery is left to the service.
      const database = new Database(databaseFile(join(node.folder, 'state')), { readonly: true })
      row = database.prepare(UNDER_WAY).get()
      database.close()
    }
    return Object.keys(row).filter((what) => row[what])
  }

  async #killAgent(): Promise<void> {
    await this.#reach(await this.#someNode(), 'turn')
    const all = await processesIn(this.#stage.folder)
    const agents = all.filter(({ command }) => /^\S*node .*bridge/.test(command))
    for (const agent of agents) killProcess(agent)
    this.#count('agents killed', agents.length)
  }

  async #upsetFleet(mishap: string): Promise<void> {
    const { below, pick } = this.#random
    const node = await this.#someNode()
    await this.#reach(node, pick(['write', 'write', 'turn', 'eval']))
    this.#count(mishap)
    if (mishap === 'PostgreSQL restarts') return this.#stage.postgres.restart()
    const ms = mishap === 'short freezes' ? 500 + below(SILENCE_LIMIT_MS - 1000) : SILENCE_LIMIT_MS + 1000 + below(9000)
    const away = async () => {
      if (mishap === 'long absences') return node.kill('SIGKILL').then(() => pause(ms).then(() => node.start()))
      node.freeze(true)
      await pause(ms)
      node.freeze(false)
      if (mishap === 'long freezes') this.thaws.push(Date.now())
    }
    this.#away.set(
      node,
      away().finally(() => this.#away.delete(node)),
    )
  }

  #count(what: string, more = 1): void {
    this.counts[what] = (this.counts[what] ?? 0) + more
  }
}
