import type { z } from 'zod'
import type * as policy from './policy.ts'
import type * as records from './records.ts'
import type { routes } from './routes.ts'
import type * as status from './status.ts'
import type * as tickets from './tickets.ts'

type Routes = typeof routes
type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never

/** Such as `GET /api/tickets/{id}`. */
export type RouteName = keyof Routes
export type Params<Name extends RouteName> = Record<NamesIn<Name>, string>
export type Answer<Name extends RouteName> = z.output<Routes[Name]['answer']>

type Part<Name extends RouteName, Key extends string> = Routes[Name] extends Record<Key, infer Schema> ? Schema : never

/** As a client sends them. */
export type Query<Name extends RouteName> = z.input<Part<Name, 'query'>>
export type Body<Name extends RouteName> = z.input<Part<Name, 'body'>>
/** As a handler gets them. */
export type CheckedQuery<Name extends RouteName> = z.output<Part<Name, 'query'>>
export type CheckedBody<Name extends RouteName> = z.output<Part<Name, 'body'>>

export type ErrorAnswer = z.output<typeof records.errorAnswer>
export type Actor = z.output<typeof records.actor>
export type Thread = z.output<typeof records.thread>
export type Trigger = z.output<typeof records.trigger>
export type DisposedTrigger = z.output<typeof records.disposedTrigger>
export type FilteredTrigger = z.output<typeof records.filteredTrigger>
export type Decision = z.output<typeof records.decision>
export type Write = z.output<typeof records.write>
export type Ticket = z.output<typeof tickets.ticket>
export type WaitingTicket = z.output<typeof tickets.waitingTicket>
export type TicketDetail = z.output<typeof tickets.ticketDetail>
export type ThreadDetail = z.output<typeof tickets.threadDetail>
export type TimelineEntry = z.output<typeof tickets.timelineEntry>
export type Status = z.output<typeof status.status>
export type Stats = z.output<typeof status.stats>
export type Source = z.output<typeof status.source>
export type Change = z.output<typeof status.change>
export type Policy = z.output<typeof policy.policy>
export type Settings = z.output<typeof policy.settings>

/** A line of a replay that was asked for with `Accept: application/x-ndjson`. */
export type ReplayLine =
  | { progress: { done: number; total: number } }
  | { result: Answer<'POST /api/policy/replay'> }
  | ErrorAnswer
