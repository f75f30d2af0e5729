import type { Input } from '../../domain/input.ts'
import type { Trigger } from '../../domain/trigger.ts'
import type { Delivery } from '../../engine/turns.ts'
import { fence, paragraphs, prompt } from '../../support/prompts.ts'
import { senderOf, timeOf } from './labels.ts'

/** A request vouches for the issue as it stood. With any other Input it would be a stranger's text, unnoticed. */
export function showsSubject(input: Input, trigger: Trigger): boolean {
  return input.founding || (input.instructs && trigger.addressed)
}

/** The length to cut the longest texts to, so that all fit and short ones stay whole. */
function fairShare(lengths: number[], room: number): number {
  let left = room
  for (const [i, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - i))
    if (length > share) return share
    left -= length
  }
  return room
}

/** Several Inputs of one batch often carry the same issue, which is shown once. */
function subjectsOf(deliveries: Delivery[]): Map<Delivery, NonNullable<Trigger['subject']>> {
  const seen = new Set<string>()
  const subjects = new Map<Delivery, NonNullable<Trigger['subject']>>()
  for (const delivery of deliveries) {
    const { input, trigger } = delivery
    if (!trigger?.subject || !showsSubject(input, trigger) || seen.has(JSON.stringify(trigger.subject))) continue
    seen.add(JSON.stringify(trigger.subject))
    subjects.set(delivery, trigger.subject)
  }
  return subjects
}

function textOf({ input: { content }, trigger }: Delivery): string {
  return trigger?.text ?? ('text' in content ? content.text : '')
}

function quote(text: string, header: Record<string, string | undefined>, share: number, trigger?: Trigger): string {
  const cut =
    text.length > share && prompt(`worker/turn#${trigger ? 'cut' : 'cut-for-good'}`, { trigger: trigger?.id ?? '' })
  return [fence(text.slice(0, share), header), cut].filter(Boolean).join('\n')
}

function describe(delivery: Delivery, share: number): string {
  const { input, trigger } = delivery
  const { content } = input
  const standing = {
    instructs: input.instructs ? 'yes' : 'no',
    repeated: input.repeated ? 'you may have seen this' : undefined,
  }
  switch (content.kind) {
    case 'note':
      return prompt(`worker/notes#${content.note}`)
    case 'policy':
      return prompt('worker/notes#policy', { change: quote(content.text, {}, share) })
    case 'operator':
      return quote(
        content.text,
        { from: 'the operator of this service', at: timeOf(input.createdAt), ...standing },
        share,
      )
    case 'trigger': {
      const header = trigger && {
        kind: trigger.kind,
        from: senderOf(trigger.actor),
        thread: trigger.threadIds[0],
        url: trigger.url,
        at: timeOf(trigger.at),
        addressed: trigger.addressed ? 'yes' : undefined,
      }
      return quote(textOf(delivery), { trigger: content.triggerId, ...header, ...standing }, share, trigger)
    }
  }
}

/** Inputs as a worker reads them, with at most `room` characters of their text. */
export function describeInputs(deliveries: Delivery[], room: number): string {
  const subjects = subjectsOf(deliveries)
  const texts = [...deliveries.map(textOf), ...subjects.values().map(({ text }) => text)]
  const share = fairShare(
    texts.map(({ length }) => length),
    room,
  )
  return paragraphs(
    ...deliveries.flatMap((delivery) => {
      const subject = subjects.get(delivery)
      const header = subject && {
        what: prompt('worker/turn#subject'),
        title: subject.title,
        from: subject.author && senderOf(subject.author),
        instructs: 'no',
      }
      return [subject && header && quote(subject.text, header, share, delivery.trigger), describe(delivery, share)]
    }),
  )
}
