import { z } from 'zod'
import { digest } from '../../../domain/ids.ts'
import type { Signal, ThreadRef } from '../../../domain/trigger.ts'
import type { SourceEvent } from '../../contract.ts'
import { unlessGone } from '../api/errors.ts'
import { lasting } from '../api/lasting.ts'
import * as shapes from '../api/shapes.ts'
import type { CiResults } from '../ci/results.ts'
import { reportOf, verdictOf } from '../ci/verdict.ts'
import type { Connection } from '../connection.ts'
import { receivedIn } from '../events.ts'
import type { Intake } from '../intake/intake.ts'
import { quoted } from '../markdown/tree.ts'
import { type Conversation, keyOf, pullPath } from '../names.ts'
import { SETTLING_MS } from './repository-watch.ts'
import type { Task } from './schedule.ts'

export interface Watching {
  connection: Connection
  intake: Intake
  ci: CiResults
}

const MINUTE = 60_000
const TRIAL_MERGE_MS = 5000
const RARELY = 20
/** Logs come from another host, which a firewall may block for good. */
const LOG_TRIES = 4
const EAGER = { intervals: 3, patience: 5 }
const IDLE = { intervals: 15, patience: 300 }

/** Follows the CI of a moving head: closely while a result is to be expected, and loosely for re-runs after. */
abstract class HeadWatch implements Task {
  protected readonly watching: Watching
  protected readonly repository: string
  /** Its events are received for being in the scope, with no Ticket that follows them. */
  protected readonly unasked: boolean = false
  head?: string
  #headSince = 0
  #logTries = 0
  #pace = IDLE

  constructor(watching: Watching, repository: string) {
    this.watching = watching
    this.repository = repository
  }

  abstract run(): Promise<number | void>

  everyMs(): number {
    return this.watching.connection.options.polling.seconds * 1000 * this.#pace.intervals
  }

  patience(): number {
    return this.#pace.patience
  }

  protected rest(): void {
    this.#pace = IDLE
  }

  /** Whether a settled result is to be told. Asked just before it is. */
  protected abstract wanted(head: string, verdict: { passed: boolean; at: number }): Promise<boolean>

  protected async tellCi(
    thread: ThreadRef,
    head: string,
    channel?: SourceEvent['channel'],
  ): Promise<number | undefined> {
    const { api, host, options } = this.watching.connection
    if (head !== this.head) this.#headSince = performance.now()
    this.head = head
    const results = await this.watching.ci.of(this.repository, head)
    const verdict = verdictOf(results, api.now(), options.polling.ciQuietSeconds * 1000)
    const expected = performance.now() - this.#headSince < (results.length > 0 ? 120 : 5) * MINUTE
    this.#pace = !verdict.settled && expected ? EAGER : IDLE
    if (!verdict.settled) return verdict.waitMs

    const { passed, at } = verdict
    const id = `ci:${thread.key}:${head}:${passed ? 'passed' : 'failed'}`
    if ((await host.known(id)) || !(await this.wanted(head, verdict))) return undefined
    const text = await reportOf(results, head, ++this.#logTries >= LOG_TRIES)
    this.#logTries = 0
    await host.receive([{ ...this.eventOn(thread, id, text, { type: 'ci', head, passed }), at, channel }])
    return undefined
  }

  protected eventOn(thread: ThreadRef, id: string, text: string, signal: Signal): SourceEvent {
    const { connection } = this.watching
    const scope = signal.type === 'ci' ? 'ci' : 'pulls'
    return {
      id,
      kind: 'event',
      at: connection.api.now(),
      actor: { type: 'none' },
      addressed: false,
      text,
      url: thread.url,
      signal,
      threads: [thread],
      ...receivedIn(connection, this.repository, scope, this.unasked),
    }
  }
}

const caughtUp = z.object({ since: z.number(), kind: z.enum(['issue', 'pull']) })

/** Enough of the reviews to tell that a summary changed. */
const summaries = lasting(z.array(shapes.review.transform(({ id, body }) => body && digest(`${id} ${body}`))))

/** A conversation of an open Ticket: caught up on once, and if it is a pull request, watched for what no list shows. */
export class ThreadWatch extends HeadWatch {
  readonly #conversation: Conversation
  readonly #since: number
  #kind?: 'issue' | 'pull'
  /** Deleted, or out of the account's sight for now. */
  #missing = false
  #askingAgain = false
  /** The pull request's time when it was last found to have no review with a summary. */
  #unreviewedAt?: number

  constructor(watching: Watching, conversation: Conversation, since: number) {
    super(watching, conversation.repository)
    this.#conversation = conversation
    this.#since = since
  }

  override everyMs(): number {
    return this.#kind === 'issue' ? Infinity : super.everyMs() * (this.#missing ? RARELY : 1)
  }

  async run(): Promise<number | void> {
    const { host } = this.watching.connection
    this.#kind ??= await this.#catchUp()
    const pull = this.#kind === 'pull' ? await this.#pull() : undefined
    this.#missing = !pull
    if (pull?.state !== 'open') return this.rest()

    const thread = { key: keyOf(this.#conversation), url: pull.html_url }
    const head = pull.head.sha
    const id = `conflict:${thread.key}:${head}`
    if (pull.mergeable === false && !(await host.known(id))) {
      const text = `The pull request conflicts with ${quoted(pull.base.ref)} and cannot be merged as it is.`
      await host.receive([{ ...this.eventOn(thread, id, text, { type: 'conflict', head }), channel: { address: {} } }])
    }
    const waitMs = await this.tellCi(thread, head, { address: {} })
    await this.#readEditedSummaries(pull)
    // Asking makes GitHub work out whether it merges, and the next answer has it.
    this.#askingAgain = pull.mergeable === null && !this.#askingAgain
    return this.#askingAgain ? TRIAL_MERGE_MS : waitMs
  }

  protected async wanted(head: string): Promise<boolean> {
    return (await this.#pull())?.head.sha === head
  }

  /** A review has no time of change, and its edit need not move the pull request's. */
  async #readEditedSummaries({ updated_at }: shapes.Pull): Promise<void> {
    if (updated_at === this.#unreviewedAt) return
    const { connection, intake } = this.watching
    const all = await connection.api.list(`${pullPath(this.#conversation)}/reviews?per_page=100`, summaries)
    const version = all.join('')
    // A review in the same second would leave the time as it is.
    if (!version && connection.api.now() - updated_at > SETTLING_MS) this.#unreviewedAt = updated_at
    const key = `summaries:${keyOf(this.#conversation)}`
    if (!version || (await connection.host.position(key)) === digest(version)) return
    await intake.read(this.#conversation)
    await connection.host.receive([], { [key]: digest(version) })
  }

  #pull(): Promise<shapes.Pull | undefined> {
    return this.watching.connection.api.get(pullPath(this.#conversation), shapes.pull).catch(unlessGone)
  }

  async #catchUp(): Promise<'issue' | 'pull' | undefined> {
    const { connection, intake } = this.watching
    const key = `subscription:${keyOf(this.#conversation)}`
    const done = caughtUp.optional().parse(await connection.host.position(key))
    if (done?.since === this.#since) return done.kind
    const snapshot = await intake.catchUp(this.#conversation, !done)
    if (!snapshot) return undefined
    const kind = snapshot.issue.pull_request ? 'pull' : 'issue'
    await connection.host.receive([], { [key]: { since: this.#since, kind } })
    return kind
  }
}

/** The default branch, under `receive: [ci]`. A pass is news only to a Ticket that follows the branch. */
export class BranchWatch extends HeadWatch {
  protected override readonly unasked = true
  #key = ''

  async run(): Promise<number | void> {
    const { api, site } = this.watching.connection
    const { default_branch: name } = await api.get(`/repos/${this.repository}`, shapes.repository)
    const path = `${this.repository}/branches/${encodeURIComponent(name)}`
    const branch = await api.get(`/repos/${path}`, shapes.branch).catch(unlessGone)
    if (!branch) return this.rest()
    this.#key = `${this.repository.toLowerCase()}@${name}`
    const url = new URL(`${this.repository}/commits/${encodeURIComponent(name)}`, site).href
    return this.tellCi({ key: this.#key, title: `CI of ${name} in ${this.repository}`, url }, branch.commit.sha)
  }

  protected async wanted(_head: string, { passed, at }: { passed: boolean; at: number }): Promise<boolean> {
    const { connection, intake } = this.watching
    if (at < (await intake.positions.start(this.repository))) return false
    return !passed || (await connection.host.subscribed(this.#key))?.open === true
  }
}
