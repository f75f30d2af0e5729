import { type Decision, MAX_EVAL_ATTEMPTS, type RuleVerdict } from '../domain/decision.ts'
import { type Admission, GATE_ROWS, type GateRow } from '../domain/gate.ts'
import type { TicketId } from '../domain/ids.ts'
import type { Input } from '../domain/input.ts'
import type { AdmissionRow } from '../domain/policy.ts'
import type { Actor, Trigger } from '../domain/trigger.ts'
import type { Source } from '../sources/contract.ts'
import type { Queued } from '../store/queries/queued.ts'
import type { Filtered } from '../store/queries/triggers.ts'
import { excerpt } from './excerpt.ts'

/** One thing that happened to a Trigger: as data, and as `text` in plain sentences. */
export type Step = { text: string } & (
  | { type: 'filtered'; reason: string }
  | { type: 'received'; source: string; scope: string; addressed: boolean }
  /** `recorded` is false where no Decision holds the Gate's answer, which is then worked out under today's Policy. */
  | ({ type: 'gate'; cell: keyof AdmissionRow | null; policyVersion: string; recorded: boolean } & Admission)
  | { type: 'decision'; decision: Decision }
  | ({ type: 'verdict' } & RuleVerdict)
  | { type: 'fan-out'; ticketId: TicketId; owned: boolean; state: Input['state'] }
  | { type: 'hand-back'; ticketId: TicketId; reason: string }
  | { type: 'queued'; purpose: Queued['purpose']; running: boolean; attempts: number; paused: boolean }
)

const CELLS: Partial<Record<GateRow, keyof AdmissionRow>> = {
  'listed-unaddressed': 'listedUnaddressed',
  'unlisted-explicit': 'unlistedAddressed',
  'unlisted-addressed': 'unlistedAddressed',
  'unlisted-unaddressed': 'unlistedUnaddressed',
  automatic: 'automatic',
}

const INPUT_STATES: Record<Input['state'], string> = {
  unread: ' The worker has not read it yet.',
  offered: ' It is being passed to the running worker.',
  taken: ' The worker has it.',
  read: ' The worker has read it.',
  discarded: ' It was discarded unread, by a stop or a recall.',
  'handed-back': '',
}

function senderName(actor: Actor): string {
  if (actor.type === 'none') return 'no sender'
  return `the ${actor.type} ${excerpt(actor.name)}${actor.id === actor.name ? '' : ` (id ${actor.id})`}`
}

export function filteredStep({ source, reason, actor }: Filtered): Step {
  const from = actor && actor.type !== 'none' ? ` It came from ${senderName(actor)}.` : ''
  return { type: 'filtered', reason, text: `The Source ${source} filtered it: ${reason.replace(/\.$/, '')}.${from}` }
}

export function receivedStep({ source, reception: { scope }, addressed, actor, kind }: Trigger): Step {
  const text =
    `The Source ${source} received this ${kind} from ${senderName(actor)}, in the scope ${scope}. ` +
    `It ${addressed ? 'addresses' : 'does not address'} the agent.`
  return { type: 'received', source, scope, addressed, text }
}

export function gateStep(
  trigger: Trigger,
  source: Pick<Source, 'listedAs'> | undefined,
  { policyVersion, recorded, ...admission }: Admission & { policyVersion: string; recorded: boolean },
): Step {
  const { row, strength, listed } = admission
  const policy = recorded ? `Policy ${policyVersion}` : `today's Policy, ${policyVersion}`
  const result = strength ? `Strength ${strength}` : 'not admitted'
  const text = `Gate (${policy}): ${GATE_ROWS[row]}, so ${result}.${listingHint(trigger, source, admission)}`
  return { type: 'gate', row, cell: CELLS[row] ?? null, strength, listed, policyVersion, recorded, text }
}

function listingHint(
  { actor, source: name }: Trigger,
  source: Pick<Source, 'listedAs'> | undefined,
  { listed, strength, row }: Admission,
): string {
  if (actor.type === 'none' || listed || strength === 'explicit' || row === 'own-pull-request') return ''
  const list = `policy.sources.${name}.${actor.type === 'bot' ? 'bots' : 'allowed'}`
  return ` To list this sender, add "${source?.listedAs?.(actor) ?? actor.id}" to ${list}.`
}

export function inputSteps({ ticketId, owned, instructs, state, handBackReason: reason }: Input): Step[] {
  const standing = owned
    ? `which ${state === 'handed-back' ? 'owned' : 'owns'} it, as ${instructs ? 'an instruction' : 'a comment that cannot instruct'}`
    : 'as context'
  const text = `It reached the Ticket ${ticketId}, ${standing}.${INPUT_STATES[state]}`
  const steps: Step[] = [{ type: 'fan-out', ticketId, owned, state, text }]
  if (reason !== null)
    steps.push({ type: 'hand-back', ticketId, reason, text: `${ticketId} handed it back: ${excerpt(reason)}` })
  return steps
}

export function decisionSteps(decision: Decision): Step[] {
  const verdicts = decision.rules.map((verdict): Step => {
    const text = `The rule ${verdict.rule} ${verdict.matches ? 'matches' : 'does not match'}: ${verdict.reason}`
    return { type: 'verdict', ...verdict, text }
  })
  return [...verdicts, { type: 'decision', decision, text: `${headline(decision)}. ${decision.reason}` }]
}

function headline({ kind, ticketIds, wouldAccept, evalId }: Decision): string {
  const by = evalId ? 'by the Main Session' : 'with no model call'
  switch (kind) {
    case 'accept':
      return `Accepted as the Ticket ${ticketIds.join()}, ${by}`
    case 'stop':
      return `It stopped ${ticketIds.join(', ') || 'the undecided requests on its Thread'}, ${by}`
    case 'ignore':
      return wouldAccept
        ? `Ignored in the mode observe; auto would accept "${excerpt(wouldAccept.title)}"`
        : `Ignored ${by}`
    case 'unavailable':
      return `Unavailable after ${MAX_EVAL_ATTEMPTS} failed Evals, and can be run again`
  }
}

export function queuedStep({ purpose, evalId, attempts }: Queued, paused: boolean): Step {
  const running = evalId !== null
  const what = purpose === 'stop' ? 'a stop check' : 'an Eval'
  const text =
    (running ? `It is in ${what} now.` : `It is queued for ${what}.`) +
    (attempts > 0 ? ` ${attempts} of ${MAX_EVAL_ATTEMPTS} attempts have failed.` : '') +
    (paused && !running ? ' The service is paused; `dsh-superagent resume` lets it go on.' : '')
  return { type: 'queued', purpose, running, attempts, paused, text }
}
