import { messageOf } from '../../domain/problem.ts'
import { outOfEarshot } from './account.ts'
import type { CiResults } from './ci/results.ts'
import type { Connection } from './connection.ts'
import { fireConditions } from './intake/conditions.ts'
import type { Intake } from './intake/intake.ts'
import { type Conversation, parseKey, sameName } from './names.ts'
import { BranchWatch, ThreadWatch, type Watching } from './polling/head-watch.ts'
import { KeptAnswers } from './polling/kept-answers.ts'
import { watchNotifications } from './polling/notifications.ts'
import { RepositoryWatch } from './polling/repository-watch.ts'
import { Schedule, type Task } from './polling/schedule.ts'

const LONGEST_FIRST_BACKOFF_MS = 2000
const LONGEST_CHORE_MS = 5 * 60_000

/** Everything that is polled while the Source runs. Webhooks only make some of it happen sooner. */
export class Poller {
  readonly #watching: Watching
  readonly #schedule: Schedule
  readonly #threads = new Map<string, { watch: ThreadWatch; conversation: Conversation }>()
  #started = false

  constructor(connection: Connection, intake: Intake, ci: CiResults) {
    const { api, host, options } = connection
    this.#watching = { connection, intake, ci }
    this.#schedule = new Schedule(api.budget, host, Math.min(options.polling.seconds * 1000, LONGEST_FIRST_BACKOFF_MS))
  }

  async run(signal: AbortSignal): Promise<void> {
    const { connection, intake } = this.#watching
    const { host, account, options } = connection
    const answers = new KeptAnswers(connection)
    await answers.restore()
    await account.self()
    await this.#followRepositories()
    await this.#followSubscriptions()

    const chores: Record<string, Task> = {
      repositories: this.#chore(150, () => this.#followRepositories()),
      subscriptions: this.#chore(30, () => this.#followSubscriptions()),
      answers: this.#chore(150, () => answers.save()),
      earshot: this.#chore(5, () => this.#showEarshot()),
      conditions: this.#chore(5, () => fireConditions(connection, intake.positions)),
      ...(!options.app && {
        notifications: watchNotifications(connection, (name) => this.#schedule.wake('glance', name)),
      }),
    }
    for (const [name, task] of Object.entries(chores)) this.#schedule.keep(name, [''], () => task)
    const stopListening = host.onSubscriptions(() => this.#schedule.wake('subscriptions', ''))
    try {
      await this.#schedule.run(signal)
    } finally {
      stopListening()
    }
    await answers.save().catch((error) => host.log.warn({ error: messageOf(error) }, "GitHub's answers were not kept"))
  }

  /** A push to a pull request, or its reopening, shows as a change of its conversation. */
  conversationChanged({ repository, number }: Conversation): void {
    for (const [key, { conversation }] of this.#threadsIn(repository)) {
      if (conversation.number === number) this.#schedule.wake('thread', key)
    }
  }

  /** CI reported on a commit. Without one, a branch moved, which may have made conflicts. */
  commitChanged(repository: string, sha?: string): void {
    this.#schedule.wake('branch', repository)
    for (const [key, { watch }] of this.#threadsIn(repository)) {
      if (!sha || watch.head === sha) this.#schedule.wake('thread', key)
    }
  }

  #threadsIn(repository: string) {
    const { repositories } = this.#watching.connection
    return [...this.#threads].filter(([, { conversation }]) =>
      sameName(repositories.presentName(conversation.repository), repositories.presentName(repository)),
    )
  }

  async #followRepositories(): Promise<void> {
    const { connection, intake } = this.#watching
    const names = await intake.positions.cover()

    const watches = new Map<string, RepositoryWatch>()
    const watchOf = (name: string) => {
      const changed = (conversation: Conversation) => this.conversationChanged(conversation)
      const watch = watches.get(name) ?? new RepositoryWatch(connection, intake, name, changed)
      watches.set(name, watch)
      return watch
    }
    this.#schedule.keep('glance', names, (name) => watchOf(name).glance)
    this.#schedule.keep('sweep', names, (name) => watchOf(name).sweep)
    const branches = connection.options.receive.includes('ci') ? names : []
    this.#schedule.keep('branch', branches, (name) => new BranchWatch(this.#watching, name))
  }

  /** The conversations of ended Tickets need no watch of their own: their repository's finds a person's message. */
  async #followSubscriptions(): Promise<void> {
    const { host, repositories } = this.#watching.connection
    const open = (await host.subscribedThreads(host.now())).filter((thread) => thread.open)
    const keys = new Set(open.map(({ key }) => key))
    for (const key of this.#threads.keys()) if (!keys.has(key)) this.#threads.delete(key)
    for (const { key, since } of open.filter((thread) => !this.#threads.has(thread.key))) {
      const place = parseKey(key)
      if (!place || place.root || !repositories.placeOf(place.repository)) continue
      const conversation = { ...place, repository: repositories.find(place.repository) ?? place.repository }
      this.#threads.set(key, { conversation, watch: new ThreadWatch(this.#watching, conversation, since) })
    }
    const added = this.#schedule.keep('thread', [...this.#threads.keys()], (key) => this.#threads.get(key)!.watch)
    if (this.#started) for (const key of added) this.#schedule.wake('thread', key)
    this.#started = true
  }

  async #showEarshot(): Promise<void> {
    const { account, options, host } = this.#watching.connection
    const fault = outOfEarshot(await account.agent(), options)
    if (fault) host.unhealthy('handle', fault.message, fault.fix)
    else host.healthy('handle')
  }

  #chore(intervals: number, run: () => Promise<void>): Task {
    const everyMs = Math.min(LONGEST_CHORE_MS, this.#watching.connection.options.polling.seconds * 1000 * intervals)
    return { run, everyMs: () => everyMs, patience: () => 1 }
  }
}
