import type { Ticket } from '../api/types.ts'
import { Refusal } from '../domain/problem.ts'
import { standing } from './describe.ts'
import { commandLine, type Options } from './options.ts'
import { bold, present } from './terminal/text.ts'

/** Shows a Ticket after an operator's action. The API answers a revocation with the Ticket too, though nothing was done. */
export function presentActedOn(ticket: Ticket, options: Options, action: string): void {
  if (action !== 'stop' && ticket.mandateStatus !== 'standing') {
    const show = commandLine(options, 'show', ticket.id)
    throw new Refusal('conflict', `The Mandate of ${ticket.id} was ${ticket.mandateStatus}. \`${show}\` says why`)
  }
  present(options, ticket, () => [[bold(ticket.id), '  ', standing(ticket), '  ', ticket.title]])
}
