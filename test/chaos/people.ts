import { messageOf } from '../../src/domain/problem.ts'
import { pause } from '../../src/support/backoff.ts'
import { seeded } from '../support/random.ts'
import { commentsOf, type Place, PLACES } from './places.ts'
import type { Stage } from './stage.ts'

type Kind = 'question' | 'merged' | 'stopped' | 'regretted' | 'greeting' | 'musing' | 'stranger'
type Source = keyof typeof PLACES

/** The stories that need a worker, in the order in which they are begun. */
const WORK: [Kind, Source][] = [
  ['merged', 'github'],
  ['question', 'inbox'],
  ['stopped', 'feishu'],
  ['merged', 'feishu'],
  ['question', 'github'],
  ['stopped', 'github'],
  ['question', 'feishu'],
]
const STORIES_AT_ONCE = 3

/** What people did, and so what must be found at the end. */
export interface Ledger {
  /** Each is in the text of exactly one Trigger. */
  marks: string[]
  /** Each has exactly one Ticket, which ends so. */
  requests: { mark: string; outcome: string }[]
  /** Each was written exactly once. */
  answers: string[]
  /** What each story that has not come to its end is waiting for. */
  unfinished: Map<number, string>
}

/** Plays everyone but the agent. A story goes on only when the agent has done its part, as a person's would. */
export class People {
  readonly ledger: Ledger = { marks: [], requests: [], answers: [], unfinished: new Map() }
  readonly #stage: Stage
  readonly #seed: number
  #stories = 0
  #work = 0

  constructor(stage: Stage, seed: number) {
    this.#stage = stage
    this.#seed = seed
  }

  /** Keeps a few stories going until `enough`. */
  keepAsking(enough: AbortSignal): void {
    for (let lane = 0; lane < STORIES_AT_ONCE; lane++) {
      void (async () => {
        while (!enough.aborted && !this.#stage.over.aborted) await this.#play(...WORK[this.#work++ % WORK.length])
      })()
    }
  }

  /** Begins a story that needs no worker, beside the others. */
  begin(kind: Kind, source: Source): void {
    void this.#play(kind, source)
  }

  async #play(kind: Kind, source: Source): Promise<void> {
    const number = ++this.#stories
    const place = PLACES[source](this.#stage, `story-${number}`)
    const story = new Story(this.#stage, this.ledger, place, number, seeded(this.#seed * 100_003 + number))
    this.ledger.unfinished.set(number, 'its first message to be acknowledged')
    try {
      await story[kind]()
      this.ledger.unfinished.delete(number)
    } catch (error) {
      this.ledger.unfinished.set(number, `nothing, as it failed: ${messageOf(error)}`)
    }
  }
}

class Story {
  readonly #stage: Stage
  readonly #ledger: Ledger
  readonly #place: Place
  readonly #number: number
  readonly #random: ReturnType<typeof seeded>
  #marks = 0
  #pull

  constructor(stage: Stage, ledger: Ledger, place: Place, number: number, random: ReturnType<typeof seeded>) {
    this.#stage = stage
    this.#ledger = ledger
    this.#place = place
    this.#number = number
    this.#random = random
  }

  async greeting(): Promise<void> {
    const answer = `Hello ${await this.#say('alice', 'greeting')}`
    this.#ledger.answers.push(answer)
    await this.#hear(answer)
  }

  /** Not addressed to the agent, so the model is asked whether a rule applies. */
  async musing(): Promise<void> {
    await this.#place.say('alice', this.#mark('remark').mark, false)
  }

  async regretted(): Promise<void> {
    await this.stopped(0)
  }

  async stranger(): Promise<void> {
    await this.#say('mallory', 'change')
  }

  async question(): Promise<void> {
    await this.#request('question', 'completed')
  }

  async stopped(afterMs = this.#random.below(4000)): Promise<void> {
    await this.#ask('change', 'stopped')
    await pause(afterMs)
    await this.#place.say('alice', 'stop')
    await this.#hear('Stopped.')
  }

  async merged(): Promise<void> {
    const { repository } = this.#stage
    const name = await this.#request('change', 'merged')
    const holds = (pull, file: string) => repository.file(`${file}.txt`, pull.head) !== undefined
    const pull = await this.#until(`the pull request of ${name}`, () =>
      repository.pullRequests.find(({ body }) => body.startsWith(`Up to ${name}\n`)),
    )
    this.#pull = pull
    const rounds = [
      (log: string) => pull.ci({ name: 'test', result: 'failure', log: `Error: ${log}` }),
      (body: string) =>
        pull.review('alice', { state: 'CHANGES_REQUESTED', comments: [{ path: `${name}.txt`, line: 1, body }] }),
    ]
    for (const ask of rounds.filter(() => this.#random.chance(0.6))) {
      const fix = this.#mark('fix')
      ask(fix.mark)
      await this.#hear('Done with', fix.name)
      await this.#until(`the commit of ${fix.name}`, () => holds(pull, fix.name))
    }
    await this.#until(`the commit of ${name}`, () => holds(pull, name))
    pull.ci({ name: 'test', result: 'success' })
    pull.merge('alice')
  }

  /** While it is being worked on, a stranger may cut in and alice may follow it up. */
  async #request(kind: 'change' | 'question', outcome: string): Promise<string> {
    const name = await this.#ask(kind, outcome)
    if (kind === 'change') this.#ledger.answers.push(`On ${name}`)
    if (kind === 'change' && this.#random.chance(0.2)) await this.#say('mallory', 'remark')
    if (this.#random.chance(0.5)) {
      await pause(this.#random.below(3000))
      const note = await this.#say('alice', 'note')
      this.#ledger.answers.push(`About ${note}`)
      await this.#hear('Done with', note)
    }
    await this.#hear('Done with', name)
    return name
  }

  async #ask(kind: string, outcome: string): Promise<string> {
    this.#ledger.requests.push({ mark: `[${kind} ${this.#number * 10}]`, outcome })
    const name = await this.#say('alice', kind)
    await this.#until(`the receipt for ${name}`, () => this.#place.received())
    return name
  }

  #mark(kind: string) {
    const number = this.#number * 10 + this.#marks++
    const mark = `[${kind} ${number}]`
    this.#ledger.marks.push(mark)
    return { mark, name: `${kind}-${number}` }
  }

  async #say(who: string, kind: string): Promise<string> {
    const { mark, name } = this.#mark(kind)
    await this.#place.say(who, mark)
    if (this.#random.chance(0.3)) await this.#place.repeat()
    return name
  }

  /** Waits for a message of the agent's that starts so, and names that. */
  async #hear(start: string, name = ''): Promise<void> {
    const fits = (text: string) => text.startsWith(start) && (!name || text.split(/\s/).includes(name))
    await this.#until(`"${start} ${name}"`, async () =>
      [...(await this.#place.heard()), ...(this.#pull ? commentsOf(this.#pull) : [])].some(fits),
    )
  }

  #until<Value>(what: string, look: () => Value | Promise<Value>): Promise<Value> {
    this.#ledger.unfinished.set(this.#number, what)
    return this.#stage.until(look, 250)
  }
}
