import type { Client } from '../cli/client.ts'
import { Fault } from '../domain/problem.ts'
import type { Conversation } from '../standins/github/conversation.ts'
import type { PullRequest } from '../standins/github/pull-request.ts'
import { pause } from '../support/backoff.ts'
import { runCi } from './ci.ts'
import { CI_FAILURE, WORDS } from './repository.ts'
import type { Stage } from './stage.ts'

const PATIENCE_MS = 120_000

export interface Narrator {
  chapter(title: string): Promise<void>
  /** Something that was written or done, as it was seen on the stand-in or in the service. */
  line(who: string, what: string): void
  waiting(what: string): void
}

/** From a comment to a merged pull request. Each step waits for the real state, and throws a `Fault` if that is wrong. */
export class Story {
  readonly #stage: Stage
  readonly #client: Client
  readonly #narrator: Narrator
  readonly #signal: AbortSignal
  readonly #told = new Set<object>()

  constructor(stage: Stage, client: Client, narrator: Narrator, signal: AbortSignal) {
    this.#stage = stage
    this.#client = client
    this.#narrator = narrator
    this.#signal = signal
  }

  /** Answers with the Ticket's id. */
  async play(): Promise<string> {
    const { issue, pull } = await this.#request()
    await this.#crash(issue)
    await this.#failedCi(pull)
    await this.#review(pull)
    await this.#merge(pull)
    await this.#afterwards(pull)
    return this.#verify(issue, pull)
  }

  async #request(): Promise<{ issue: Conversation; pull: PullRequest }> {
    const { repository, github, model } = this.#stage
    await this.#narrator.chapter('Alice, who is on the allowed list, asks for a fix')
    // The model keeps silent once the pull request is open, so that the crash comes in the middle of a turn.
    const script = model.script
    let silent = false
    model.script = (request) => {
      if (repository.pullRequests.length === 0) return script(request)
      model.script = script
      silent = true
      return new Promise(() => {})
    }
    const issue = repository.openIssue('alice', WORDS.issue)
    this.#narrator.line('alice', `opens issue #${issue.number}: ${issue.title}`)
    const comment = issue.comment('alice', `@${github.agent} ${WORDS.request}`)
    this.#narrator.line('alice', `"${comment.body}"`)
    await this.#until('a receipt', () => comment.reactions[0])
    this.#narrator.line(
      github.agent,
      `reacts with ${comment.reactions[0]?.content}: Ticket ${(await this.#ticket()).id} is accepted`,
    )

    await this.#narrator.chapter('DeepSeek Harness edits, tests, commits and publishes, holding no credential')
    const pull = await this.#until('the pull request', () => silent && repository.pullRequests[0])
    this.#tellTests()
    this.#narrator.line(github.agent, `opens pull request #${pull.number} from ${pull.branch}`)
    return { issue, pull }
  }

  async #crash(issue: Conversation): Promise<void> {
    await this.#narrator.chapter('The service is killed in the middle of that turn')
    await this.#restart()
    await this.#until('the turn to go on', async () => (await this.#resting())?.needs === 'review')
    await this.#until('its report', () => this.#agentsComments(issue).length >= 2)
    this.#narrator.line('service', 'went on in the same Session, with no second comment or pull request')
  }

  async #failedCi(pull: PullRequest): Promise<void> {
    await this.#narrator.chapter('CI fails, and the failure returns to the same Ticket')
    const before = pull.head
    const { log } = await runCi(pull)
    insist(log.includes(CI_FAILURE), `CI did not fail as it should:\n${log}`)
    this.#narrator.line('CI', `fails: ${CI_FAILURE}`)
    await this.#pushAfter(before, pull)
  }

  async #review(pull: PullRequest): Promise<void> {
    await this.#narrator.chapter('A review arrives while the service is down')
    const before = pull.head
    await this.#restart(() => {
      pull.review('alice', {
        state: 'CHANGES_REQUESTED',
        comments: [{ path: 'slugify.js', line: 2, body: WORDS.review }],
      })
      this.#narrator.line('alice', `on slugify.js:2: "${WORDS.review}"`)
    })
    await this.#pushAfter(before, pull)
    await this.#until('its reply', () => pull.inlineComments[0]?.replies[0])
    const { passed, log } = await runCi(pull)
    insist(passed, `CI still fails:\n${log}`)
    this.#narrator.line('CI', 'passes')
  }

  async #merge(pull: PullRequest): Promise<void> {
    await this.#narrator.chapter('The merge ends the Ticket')
    pull.merge('alice')
    this.#narrator.line('alice', `merges pull request #${pull.number}`)
    await this.#tellEnd()
  }

  async #afterwards(pull: PullRequest): Promise<void> {
    await this.#narrator.chapter("A bot's comment does nothing; a person's resumes the Ticket")
    const { turns } = await this.#ticket()
    const noise = pull.comment('deploy[bot]', `@${this.#stage.github.agent} Deployed to staging.`)
    this.#narrator.line(noise.author, `"${noise.body}"`)
    const why = await this.#until('what became of it', async () => {
      const { found, summary, triggers } = await this.#client.call('GET /api/why', { query: { q: noise.url } })
      return found === 'trigger' && triggers[0]?.state !== 'queued' && summary
    })
    const after = await this.#ticket()
    insist(after.state === 'ended' && after.turns === turns, "The bot's comment resumed the Ticket")
    this.#narrator.line('service', why)

    const comments = this.#agentsComments(pull).length
    this.#narrator.line('alice', `"${pull.comment('alice', WORDS.question).body}"`)
    await this.#until('an answer', () => this.#agentsComments(pull).length > comments)
    await this.#tellEnd()
  }

  async #verify(issue: Conversation, pull: PullRequest): Promise<string> {
    const { repository, model } = this.#stage
    const { items } = await this.#client.call('GET /api/tickets')
    const said = [issue, pull].flatMap((each) => this.#agentsComments(each).map(({ body }) => visible(body)))
    const lastTurn = model.requests.findLast(({ tools }) => tools.includes('bash'))
    insist(items.length === 1 && repository.pullRequests.length === 1, 'There is a second Ticket or pull request')
    insist(new Set(said).size === said.length, 'A comment was written twice')
    insist(pull.merged && !!repository.file('slugify.js')?.includes('trim()'), 'The fix is not on the default branch')
    insist(!!lastTurn?.messages.some(({ calls }) => calls[0]?.name.endsWith('acknowledge')), 'The Session was lost')
    return (await this.#ticket()).id
  }

  async #restart(meanwhile?: () => void): Promise<void> {
    await this.#stage.service.kill('SIGKILL')
    this.#narrator.line('service', 'is ended by kill -9')
    meanwhile?.()
    this.#narrator.waiting('the service to start')
    await this.#stage.service.start()
    this.#narrator.line('service', 'is started again')
  }

  async #pushAfter(head: string, pull: PullRequest): Promise<void> {
    await this.#until('a fix', () => pull.head !== head)
    this.#tellTests()
    const subject = pull.repository.git.run(['log', '-1', '--format=%h "%s"', pull.head]).trim()
    this.#narrator.line(this.#stage.github.agent, `pushes ${subject}`)
    await this.#until('the turn to end', () => this.#resting())
  }

  #tellTests(): void {
    const results = this.#stage.model.requests.findLast(({ tools }) => tools.includes('bash'))?.results ?? []
    const [, passed, failed] = results.map((text) => /pass (\d+)\s+\S+ fail (\d+)/.exec(text)).findLast(Boolean) ?? []
    insist(failed === '0', `The worker's tests did not pass:\n${results.join('\n')}`)
    this.#narrator.line('worker', `ran the tests: ${passed} pass, ${failed} fail`)
  }

  async #tellEnd(): Promise<void> {
    await this.#until('the Ticket to end', async () => (await this.#ticket()).state === 'ended')
    const { id, outcome } = await this.#ticket()
    insist(outcome === 'merged', `The Ticket ended as ${outcome}`)
    this.#narrator.line('service', `Ticket ${id} has ended: ${outcome}`)
  }

  async #ticket() {
    const id = await this.#until('a Ticket', async () => (await this.#client.call('GET /api/tickets')).items[0]?.id)
    return this.#client.call('GET /api/tickets/{id}', { params: { id } })
  }

  /** The Ticket, when no turn is running or due. */
  async #resting() {
    const ticket = await this.#ticket()
    return ticket.assignments.every(({ state }) => state === 'ended') ? ticket : undefined
  }

  #agentsComments(conversation: Conversation) {
    return conversation.commentsBy(this.#stage.github.agent)
  }

  /** Waits for something to be so, and meanwhile tells what the agent writes. */
  async #until<Value>(what: string, look: () => Value | Promise<Value>): Promise<Exclude<Value, false | undefined>> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(50, this.#signal)) {
      this.#signal.throwIfAborted()
      const value = await look()
      this.#tellComments()
      if (value) return value as Exclude<Value, false | undefined>
      this.#narrator.waiting(what)
    }
    const { problems, needsPerson } = await this.#client.call('GET /api/status')
    const causes = [
      ...problems.map(({ message }) => message),
      ...needsPerson.flatMap(({ attentions }) => attentions.map(({ text }) => text)),
    ]
    throw new Fault([`The demo waited in vain for ${what}`, ...causes].join('\n'), problems[0]?.fix ?? FIX)
  }

  #tellComments(): void {
    const { repository, github } = this.#stage
    const inline = repository.pullRequests.flatMap((pull) => pull.inlineComments)
    for (const comment of [...repository.conversations.flatMap(({ comments }) => comments), ...inline]) {
      if (comment.author !== github.agent || this.#told.has(comment)) continue
      this.#told.add(comment)
      this.#narrator.line(comment.author, `"${visible(comment.body)}"`)
    }
  }
}

const FIX = 'Run `dsh-superagent setup`, which tries the agent and the sandbox'

function insist(holds: boolean, otherwise: string): void {
  if (!holds) throw new Fault(otherwise, FIX)
}

/** Without the footer and the hidden marker. */
function visible(body: string): string {
  return body.split('\n', 1)[0] ?? ''
}
