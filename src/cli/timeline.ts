import type { TimelineEntry, Write } from '../api/types.ts'
import { nameOf } from './describe.ts'
import { dateTime, duration } from './terminal/quantities.ts'
import { cut, table } from './terminal/table.ts'
import { cyan, dim, red, type Text, yellow } from './terminal/text.ts'

const LONGEST_NAME = 20

type Entry<Type> = Extract<TimelineEntry, { type: Type }>
type Row = [who: Text, what: Text]

/** A Ticket's story, a line for each step. */
export function timelineLines(entries: TimelineEntry[]): Text[] {
  return table(entries.map((entry) => [dim(dateTime(entry.at)), ...rowOf(entry)]))
}

function rowOf(entry: TimelineEntry): Row {
  switch (entry.type) {
    case 'input':
      return inputRow(entry.input)
    case 'write':
      return [cyan('agent'), [deliveryOf(entry.write), contentOf(entry.write)]]
    case 'history':
      return [dim('Ticket'), happened(entry.happening)]
    case 'assignment':
      return [dim('Assignment'), dim(courseOf(entry.assignment))]
    case 'attention':
      return [(entry.attention.clearedAt ? dim : yellow)('Attention'), entry.attention.text]
  }
}

function inputRow({ content, state }: Entry<'input'>['input']): Row {
  const mark = state === 'read' || state === 'taken' ? '' : dim(`(${state}) `)
  switch (content.kind) {
    case 'trigger': {
      const { actor, source, text } = content.trigger
      return [cut(actor.type === 'none' ? source : nameOf(actor), LONGEST_NAME), [mark, text]]
    }
    case 'note':
      return [dim('note'), [mark, dim(content.note)]]
    case 'operator':
    case 'policy':
      return [content.kind, [mark, content.text]]
  }
}

function courseOf({ state, createdAt, endedAt, cause }: Entry<'assignment'>['assignment']): string {
  return endedAt === null ? state : `began, and lasted ${duration(endedAt - createdAt)}: ${cause}`
}

function deliveryOf({ state, error }: Write): Text {
  return state === 'sent' ? '' : (state === 'failed' ? red : dim)(`(${[state, error].filter(Boolean).join(': ')}) `)
}

function contentOf({ content, url }: Write): Text {
  switch (content.type) {
    case 'receipt':
      return dim('receipt')
    case 'message':
      return content.text
    case 'pull-request':
      return `pull request "${content.title}" ${url ?? ''}`
    case 'tool':
      return `${content.name} ${url ?? ''}`
  }
}

function happened(happening: Entry<'history'>['happening']): string {
  switch (happening.type) {
    case 'reported':
      return `reported ${happening.status}: ${happening.summary}`
    case 'published':
      return `pushed ${happening.head.slice(0, 7)} to ${happening.branch}`
    case 'refused':
      return `${happening.tool} was refused: ${happening.reason}`
    case 'attached':
    case 'bound':
    case 'followed':
    case 'dropped':
      return [`${happening.type} ${happening.threadId}`, happening.reason].filter(Boolean).join(': ')
    case 'handed-back':
      return `handed back ${happening.triggerId}: ${happening.reason}`
    case 'ended':
      return `ended: ${happening.outcome}`
    case 'withdrawn':
    case 'revoked':
      return `Mandate ${happening.type}: ${happening.reason}`
    case 'resumed':
    case 'retried':
    case 'approved':
      return happening.type
  }
}
