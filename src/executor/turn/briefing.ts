import type { Happening } from '../../domain/history.ts'
import { isOpen, type Ticket } from '../../domain/ticket.ts'
import type { Delivery } from '../../engine/turns.ts'
import { latestHistory } from '../../store/queries/history.ts'
import { inputsOfTrigger, latestInputs } from '../../store/queries/inputs.ts'
import { findTrigger } from '../../store/queries/triggers.ts'
import { latestWritesOf } from '../../store/queries/writes.ts'
import type { Db } from '../../store/store.ts'
import { fence, inline, paragraphs, prompt } from '../../support/prompts.ts'
import type { Checkout } from '../directory/folder.ts'
import type { Prepared } from '../directory/prepare.ts'
import { PULL_REQUEST_REF } from '../directory/provided.ts'
import { describeInputs } from './inputs.ts'
import { timeOf } from './labels.ts'

const RECORD_ENTRIES = 20
const RECORD_ROOM = 20_000
const LONGEST_DEED = 600

const turn = (section: string, slots = {}) => prompt(`worker/turn#${section}`, slots)

function checkoutNote(ticket: Ticket, checkout: Checkout | undefined, fresh: boolean): string | false {
  if (!ticket.repository) return turn('no-repository')
  if (!fresh) return false
  if (!checkout?.commit) return turn('empty')
  const pullRequest = checkout.pullRequest && turn('on-pull-request', { ref: PULL_REQUEST_REF })
  return paragraphs(
    ticket.turns > 1 && turn('checked-out-again'),
    pullRequest,
    ...checkout.warnings.map((each) => fence(each)),
  )
}

/** Where the worker is, said at the start of each Assignment as it may have changed. */
export function describeSituation(
  ticket: Ticket,
  { environment, fresh, credit }: Prepared,
  checkout?: Checkout,
): string {
  const variables = environment.map(({ key, value, description }) => `- ${key}=${inline(value)}: ${description}`)
  const latest = ticket.pullRequests.at(-1)
  return paragraphs(
    turn('environment', { variables: variables.join('\n') }),
    credit && turn('credit', { trailer: credit }),
    checkoutNote(ticket, checkout, fresh),
    latest &&
      turn(isOpen(latest) ? 'pull-request-open' : 'pull-request-over', {
        url: latest.url ?? latest.branch,
        state: latest.state,
      }),
  )
}

function deedOf(happening: Happening): string | undefined {
  if (happening.type === 'published') return `publish: ${happening.head} to ${happening.branch}`
  if (happening.type === 'handed-back') return `hand_back: ${happening.triggerId}`
  if (happening.type !== 'reported') return undefined
  return `report ${happening.status}: ${[happening.summary, happening.question].filter(Boolean).join(' ')}`
}

async function earlierInputs(db: Db, ticket: Ticket): Promise<Delivery[]> {
  const founding = (await inputsOfTrigger(db, ticket.triggerId)).filter(({ ticketId }) => ticketId === ticket.id)
  const byId = new Map(
    [...founding, ...(await latestInputs(db, ticket.id, 2 * RECORD_ENTRIES))].map((input) => [input.id, input]),
  )
  const read = [...byId.values()].filter(({ state, content }) => state === 'read' && content.kind !== 'note')
  return Promise.all(
    read.map(async (input) => ({
      input: { ...input, repeated: false },
      trigger: input.content.kind === 'trigger' ? await findTrigger(db, input.content.triggerId) : undefined,
    })),
  )
}

/** What happened before, for a Session that was not there. Empty when nothing did. */
export async function describeRecord(db: Db, ticket: Ticket): Promise<string> {
  const inputs = await earlierInputs(db, ticket)
  const history = await latestHistory(db, ticket.id, RECORD_ENTRIES)
  const writes = await latestWritesOf(db, ticket.id, RECORD_ENTRIES)
  const deeds = [
    ...history.map(({ at, happening }) => ({ at, text: deedOf(happening) })),
    ...writes.map(({ createdAt, content }) => ({
      at: createdAt,
      text: content.type === 'message' && `message: ${content.text}`,
    })),
  ]
    .sort((a, b) => a.at - b.at)
    .flatMap(({ at, text }) => (text ? `${timeOf(at)} ${text.slice(0, LONGEST_DEED)}` : []))
  if (inputs.length === 0 && deeds.length === 0) return ''
  return turn('record', { inputs: describeInputs(inputs, RECORD_ROOM), deeds: fence(deeds.join('\n')) })
}
