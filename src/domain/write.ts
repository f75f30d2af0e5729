import type { TicketId, TriggerId, WriteId } from './ids.ts'
import type { Channel, Json, ThreadRef } from './trigger.ts'

export type WriteContent =
  /** The sign that a request was taken: a reaction, where the platform has them. */
  | { type: 'receipt' }
  /** Markdown. */
  | { type: 'message'; text: string }
  /** Opens the pull request of a pushed branch, or finds and updates the open one. */
  | {
      type: 'pull-request'
      repository: string
      branch: string
      /** The repository that holds `branch`, when that is a fork. */
      headRepository?: string
      head: string
      base?: string
      title: string
      body: string
      draft: boolean
      /** The Thread that asked for the work, to be linked. */
      origin?: ThreadRef & { source: string }
    }
  /** Made by a tool that the Source contributes, and read only by that Source. */
  | { type: 'tool'; name: string; input: Json }

export interface WriteResult {
  externalId?: string
  url?: string
  /** A Thread that the write made or found: a pull request, or the conversation that a message began. */
  thread?: ThreadRef
  /** The Channel address of that Thread. */
  address?: Json
}

export interface Write {
  /** Derived from Ticket, Trigger and content, so that saying the same thing again is the same write. */
  id: WriteId
  channel: Channel
  ticketId: TicketId | null
  triggerId: TriggerId | null
  content: WriteContent
  /** `sending` is recorded before each attempt, so one found in that state may have arrived. */
  state: 'pending' | 'sending' | 'sent' | 'failed' | 'discarded'
  attempts: number
  retryAt: number | null
  result: WriteResult | null
  error: string | null
  createdAt: number
}
