import { Fault, messageOf } from '../domain/problem.ts'
import type { Assignment, Ticket } from '../domain/ticket.ts'
import type { Interruption } from '../engine/assignments.ts'
import { AssignmentOver } from '../engine/command.ts'
import type { Delivery } from '../engine/turns.ts'
import { findAssignment } from '../store/queries/assignments.ts'
import { DatabaseOutage } from '../store/store.ts'
import { LONGEST_TIMER_MS } from '../support/backoff.ts'
import { paragraphs, prompt } from '../support/prompts.ts'
import type { Session } from './agent/session.ts'
import { Checkpoints } from './checkpoint/checkpoints.ts'
import { restoreCheckpoint } from './checkpoint/restore.ts'
import { takesCheckpoints } from './checkpoint/save.ts'
import { Directory } from './directory/directory.ts'
import { type Prepared, prepareDirectory, SetupFailure } from './directory/prepare.ts'
import type { Holds } from './holds.ts'
import type { Host } from './host.ts'
import { ModelUse } from './model-use.ts'
import { workerPrompt } from './prompt.ts'
import { RefusedHosts } from './refused-hosts.ts'
import { agentName } from './settings.ts'
import type { Spare } from './spare.ts'
import { Toolbox } from './tools/toolbox.ts'
import { Transcript } from './transcript.ts'
import { describeRecord, describeSituation } from './turn/briefing.ts'
import { describeInputs } from './turn/inputs.ts'
import { Steering } from './turn/steering.ts'
import { bootWorker, type Worker } from './worker.ts'

/** Characters of Inputs' text in one prompt. */
const INPUT_ROOM = 60_000

/** For a turn that was cut off, as by a node that is stopping. */
export const LAST_CHECKPOINT_MS = 20_000

export interface Claim {
  assignment: Assignment
  ticket: Ticket
}

/** One Assignment, from its launch until the last of its processes is gone. */
export class Run {
  readonly #host: Host
  readonly #holds: Holds
  readonly #claim: Claim
  readonly #spare: Spare | undefined
  readonly #over: AbortController
  readonly #transcript: Transcript
  readonly #model: ModelUse
  readonly #checkpoints: Checkpoints
  #worker: Worker | undefined
  #tools: Toolbox | undefined
  #steering: Steering | undefined
  #refused: RefusedHosts | undefined
  /** Called at each sign of life during a turn. */
  #stirred: (() => void) | undefined

  /** Aborting `over` kills the worker and voids its token. */
  constructor(host: Host, holds: Holds, claim: Claim, spare: Spare | undefined, over: AbortController) {
    this.#host = host
    this.#holds = holds
    this.#claim = claim
    this.#spare = spare
    this.#worker = spare?.worker
    this.#over = over
    this.#transcript = new Transcript(host, claim.ticket.id)
    this.#model = new ModelUse(host, claim.assignment.id, claim.ticket)
    this.#checkpoints = new Checkpoints(host, claim.assignment)
    over.signal.addEventListener('abort', () => void this.#worker?.agent.kill())
  }

  /** The Ticket changed, perhaps by an Input. */
  look(): void {
    this.#steering?.look()
  }

  /** Answers how it was interrupted, if it was. */
  async play(): Promise<Interruption | undefined> {
    const { signal } = this.#over
    try {
      await this.#playTurns()
      await this.#clearAway()
      return undefined
    } catch (error) {
      const cause: unknown = signal.aborted ? signal.reason : error
      await this.#clearAway()
      if (cause instanceof AssignmentOver) return undefined
      await this.#checkpoints.save(AbortSignal.timeout(LAST_CHECKPOINT_MS))
      const interruption = await this.#diagnose(cause)
      const text = interruption.type === 'budget' ? messageOf(cause) : interruption.cause
      this.#transcript.add({ kind: 'host', text, failed: true })
      await this.#transcript.flush()
      return interruption
    }
  }

  async #playTurns(): Promise<void> {
    const { engine, store } = this.#host
    const { assignment, ticket } = this.#claim
    const { signal } = this.#over
    signal.throwIfAborted()
    if (takesCheckpoints(this.#host) && !this.#spare)
      await restoreCheckpoint({ host: this.#host, ticket, transcript: this.#transcript, signal })
    const directory = this.#spare?.directory ?? new Directory(this.#host, ticket.id, ticket.repository)
    this.#refused = new RefusedHosts(this.#host, assignment, directory.folder)
    directory.onRefused = (host) => this.#refused?.add(host)
    const { worker, prepared } = await this.#launch(directory)
    const agent = agentName(this.#host.config())
    const session = await this.#open(worker, directory, ticket.session?.agent === agent ? ticket.session : null)

    // A new Session is recorded only once it has its briefing, or a restart would resume one that knows nothing.
    let recorded: Promise<void> | undefined
    const record = () => (recorded ??= engine.sessionOpened(assignment.id, { id: session.id, agent }))
    for (let first = true; ; first = false) {
      const turn = await engine.beginTurn(assignment.id)
      if (!turn) return
      this.#checkpoints.turnBegan(directory)
      const situation = first && describeSituation(turn.ticket, prepared, directory.state.checkout)
      const earlier = first && !session.resumed && ticket.turns > 0 && (await describeRecord(store.db, turn.ticket))
      const inputs = prompt('worker/turn#inputs', { inputs: describeInputs(turn.deliveries, INPUT_ROOM) })
      await this.#playTurn(session, paragraphs(situation, earlier, inputs), () => void record().catch(() => {}))
      await Promise.all([record(), this.#tools?.drained()])
      await this.#checkpoints.turnEnded(signal)
      await engine.turnEnded(assignment.id)
    }
  }

  /** The agent boots while the directory is made ready. When either fails, both are over before this answers. */
  async #launch(directory: Directory): Promise<{ worker: Worker; prepared: Prepared }> {
    const { signal } = this.#over
    const host = this.#host
    const preparing = prepareDirectory({
      host,
      directory,
      ticket: this.#claim.ticket,
      transcript: this.#transcript,
      signal,
    })
    const booting = (async () => (this.#worker ??= await bootWorker(host, directory, signal)))()
    await Promise.all([preparing, booting].map((each) => each.catch((error: unknown) => this.#over.abort(error))))
    signal.throwIfAborted()
    return { worker: await booting, prepared: await preparing }
  }

  #open({ agent, token }: Worker, directory: Directory, last: Ticket['session']): Promise<Session> {
    const { assignment, ticket } = this.#claim
    const { signal } = this.#over
    const host = this.#host
    const checkpoint = () => this.#checkpoints.save(signal)
    this.#tools = new Toolbox({ host, assignmentId: assignment.id, ticket, directory, signal, checkpoint })
    const grant = () => {
      this.#stirred?.()
      return this.#model.grant()
    }
    host.port.admit(token, { tools: this.#tools, grant }, signal)
    return agent.open({
      resume: last ? [last.id, last.idInCheckpoint ?? last.id] : [],
      systemPrompt: workerPrompt(host.config(), ticket),
      tools: { name: 'superagent', url: host.port.toolsUrl },
      onUpdate: (update) => {
        this.#stirred?.()
        this.#transcript.see(update)
      },
    })
  }

  async #playTurn(session: Session, text: string, begun: () => void): Promise<void> {
    const { engine, config } = this.#host
    const { stallSeconds } = config().executor
    const stalled = () => this.#over.abort(new Error(`The agent gave no sign of life for ${stallSeconds} seconds.`))
    const stall = setTimeout(stalled, Math.min(stallSeconds * 1000, LONGEST_TIMER_MS))
    this.#stirred = () => {
      stall.refresh()
      begun()
    }
    if (session.canSteer)
      this.#steering = new Steering(engine, this.#claim.assignment.id, (each) => this.#steer(session, each))
    // What arrived while the prompt was being written.
    this.look()
    this.#transcript.add({ kind: 'input', text })
    try {
      await session.prompt(text)
    } finally {
      clearTimeout(stall)
      this.#stirred = undefined
      await Promise.all([this.#transcript.flush(), this.#refused?.told, this.#steering?.end()])
    }
    // Some agents end their turn in good order when the model refuses them.
    if (this.#model.barred) throw new Error('The model could not be called.')
  }

  async #steer(session: Session, deliveries: Delivery[]): Promise<boolean> {
    const text = prompt('worker/turn#steering', { inputs: describeInputs(deliveries, INPUT_ROOM) })
    const taken = await session.steer(text)
    if (taken) this.#transcript.add({ kind: 'input', text })
    return taken
  }

  async #clearAway(): Promise<void> {
    this.#over.abort(new AssignmentOver())
    await this.#worker?.agent.kill()
    await this.#tools?.drained()
    await this.#model.counted
    await this.#refused?.told
    await this.#transcript.flush()
    if (this.#worker) this.#host.secrets.forget(this.#worker.token)
  }

  /** A fault is the system's only if it also shows apart from this Ticket, so no Ticket can hold up the others. */
  async #diagnose(error: unknown): Promise<Interruption> {
    const { stopping, secrets } = this.#host
    if (stopping.aborted) return { type: 'system', cause: 'The service was stopped.' }
    const { barred } = this.#model
    if (barred && 'budget' in barred) return { type: 'budget', budget: barred.budget }
    const cause = secrets.mask(messageOf(barred?.fault ?? error))
    const fault = error instanceof SetupFailure ? error.cause : error
    if (fault instanceof DatabaseOutage || (await this.#databaseIsDown())) return { type: 'system', cause }
    if (barred)
      return { type: (await this.#holds.modelIsDown(this.#claim.ticket.repository)) ? 'system' : 'crash', cause }
    if (fault instanceof Fault && (await this.#holds.workersAreDown())) return { type: 'system', cause }
    return { type: error instanceof SetupFailure ? 'setup' : 'crash', cause }
  }

  /** The gateway and the tools need the database, and an agent that they fail tells of that in words of its own. */
  #databaseIsDown(): Promise<boolean> {
    return findAssignment(this.#host.store.db, this.#claim.assignment.id).then(
      () => false,
      () => true,
    )
  }
}
