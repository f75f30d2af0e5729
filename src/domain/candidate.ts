import { type Admission, GATE_ROWS, type Situation } from './gate.ts'
import { enabledRules, type Policy } from './policy.ts'
import { type HandBack, isStopCommand, type Trigger } from './trigger.ts'

/** A Trigger in a batch, with what the Gate says of it now. */
export interface Candidate {
  trigger: Trigger
  situation: Situation
  admission: Admission
  /** `stop`: a Ticket owns it, so it is checked for stop and for nothing else. */
  purpose: 'work' | 'stop'
  handBacks: HandBack[]
}

export function isExplicit({ admission }: Candidate): boolean {
  return admission.strength === 'explicit'
}

/** Why a Trigger is ignored with no model call, if it is. */
export function reasonToIgnore(
  { trigger, admission }: Pick<Candidate, 'trigger' | 'admission'>,
  policy: Policy,
): string | undefined {
  if (trigger.expired) return 'It is so old that its text is no longer kept.'
  const sender = GATE_ROWS[admission.row]
  if (admission.strength === null) return `Not admitted${policy.mode === 'off' ? ' in the mode off' : ''}: ${sender}.`
  if (admission.strength === 'inferred' && enabledRules(policy).length === 0) return `No rule is enabled for ${sender}.`
  return undefined
}

/** Provided that neither its Threads nor those it refers to have a Ticket, it is accepted with no model call. */
export function canOnlyMeanNewWork({ trigger, admission, purpose }: Candidate): boolean {
  if (purpose !== 'work' || trigger.expired || admission.strength !== 'explicit') return false
  return !trigger.chat && !isStopCommand(trigger) && (trigger.repositories?.length ?? 0) <= 1
}

const LONGEST_TITLE = 100

/** The request's own text is the scope; for an assignment or a label, the issue as it stood. */
export function workAskedFor({ kind, text, subject }: Trigger): { title: string; scope: string } {
  const scope = kind === 'event' && subject ? `${subject.title}\n\n${subject.text}`.trim() : text
  const firstLine =
    text
      .trim()
      .replace(/^@\S+\s*/, '')
      .split('\n', 1)[0] ?? ''
  return { title: shortTitle(subject?.title ?? firstLine), scope }
}

export function shortTitle(text: string): string {
  const line = text
    .slice(0, LONGEST_TITLE * 4)
    .replace(/\s+/g, ' ')
    .trim()
  if (line.length <= LONGEST_TITLE) return line || 'Untitled request'
  return `${line.slice(0, LONGEST_TITLE - 1).replace(/[\ud800-\udbff]$/, '')}…`
}
