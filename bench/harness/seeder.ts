import assert from 'node:assert/strict'
import { mkdirSync } from 'node:fs'
import Database from 'better-sqlite3'
import type { ThreadId } from '../../src/domain/ids.ts'
import type { Assignment, Report } from '../../src/domain/ticket.ts'
import { LocalQueue } from '../../src/effects/local-queue.ts'
import { createEngine, type Engine } from '../../src/engine/engine.ts'
import { arrivalOf } from '../../src/sources/host/arrivals.ts'
import { eventOf } from '../../src/sources/inbox/events.ts'
import { OpenTransaction } from '../../src/store/changes.ts'
import { migrate } from '../../src/store/migrate.ts'
import { kyselyOn } from '../../src/store/sqlite-dialect.ts'
import { databaseFile } from '../../src/store/sqlite.ts'
import type { Store } from '../../src/store/store.ts'
import { createLog } from '../../src/support/log.ts'
import { Secrets } from '../../src/support/secrets.ts'
import type { InboxEvent } from './load.ts'
import { textFrom } from './repeat-history.ts'
import { stateDirIn } from './service.ts'
import { PERSON, request, ticketThread } from './traffic.ts'

const LISTED = { allowed: [{ id: PERSON, name: PERSON }], bots: [], sync: null, admission: {} }
const LIMITS = { tokensPerTicket: 30_000_000, tokensPerDay: 200_000_000, messagesPerHour: 20 }

/** Fills a state folder through the real engine, so that every row has its real shape, but in one unsynced transaction. */
export class Seeder implements Disposable {
  now = Date.now()
  readonly database: Database.Database
  readonly engine: Engine
  readonly #store: Store

  static async open(folder: string): Promise<Seeder> {
    mkdirSync(stateDirIn(folder), { recursive: true })
    const seeder = new Seeder(new Database(databaseFile(stateDirIn(folder))))
    await migrate(seeder.#store.db, 'sqlite')
    await seeder.engine.adoptPolicy({ mode: 'observe', rules: [], sources: { local: LISTED, github: LISTED } })
    return seeder
  }

  private constructor(database: Database.Database) {
    database.exec('pragma journal_mode = memory; pragma synchronous = off; pragma cache_size = -400000; begin')
    const db = kyselyOn(database)
    this.database = database
    this.#store = {
      dialect: 'sqlite',
      db,
      transact: (body) => body(new OpenTransaction(db)),
      onChange: () => () => {},
      close: async () => {},
    }
    let texts = 0
    this.engine = createEngine(this.#store, {
      effects: new LocalQueue(this.#store, createLog(new Secrets(() => undefined), 'silent')),
      now: () => this.now,
      randomText: () => textFrom(texts++),
      limits: () => LIMITS,
      listens: () => true,
    })
  }

  async receive(events: InboxEvent[], source = 'local'): Promise<void> {
    const arrivals = events.map((event) => arrivalOf(source, eventOf(event, this.now, []), () => undefined))
    await this.engine.receive(source, arrivals)
  }

  /** Does what the service would do with the writes that are due. */
  async sendWrites(): Promise<void> {
    const { engine } = this
    const { db } = this.#store
    for (const { id, key } of await db.selectFrom('effects').selectAll().where('kind', '=', 'write').execute()) {
      for (let write; (write = await engine.beginWrite(key as ThreadId));)
        await engine.writeSent(write.id, { externalId: write.id })
      await db.deleteFrom('effects').where('id', '=', id).execute()
    }
  }

  /** A request, and a turn of work on it that ends with this Report. */
  async ticket(asked: InboxEvent, report: Report, { source = 'local', during }: TicketOptions = {}): Promise<void> {
    const { engine } = this
    await this.receive([asked], source)
    const claimed = await engine.claimAssignment('local')
    assert(claimed, 'The request made no Assignment')
    const { id } = claimed.assignment
    await engine.beginTurn(id)
    await during?.(claimed.assignment)
    await engine.report(id, report)
    await engine.turnEnded(id)
    await engine.beginTurn(id)
    await this.sendWrites()
  }

  /** Answers their Threads. */
  async waitingTickets(count: number, options: TicketOptions & { threadOf?: (n: number) => string } = {}) {
    const threads = Array.from({ length: count }, (_, n) => (options.threadOf ?? ticketThread)(n))
    for (const [n, thread] of threads.entries())
      await this.ticket(request(`request-${thread}`, thread, n), { status: 'waiting', summary: 'Waiting.' }, options)
    return threads
  }

  [Symbol.dispose](): void {
    this.database.exec('commit; pragma synchronous = full; pragma journal_mode = wal').close()
  }
}

interface TicketOptions {
  source?: string
  /** What the worker does before it reports. */
  during?: (assignment: Assignment) => Promise<unknown>
}

export async function seed<Result>(folder: string, fill: (seeder: Seeder) => Promise<Result>): Promise<Result> {
  using seeder = await Seeder.open(folder)
  return await fill(seeder)
}
