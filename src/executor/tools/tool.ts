import type { z } from 'zod'
import type { AssignmentId } from '../../domain/ids.ts'
import type { Ticket } from '../../domain/ticket.ts'
import type { Directory } from '../directory/directory.ts'
import type { Host } from '../host.ts'

/** The Assignment that a tool acts for. */
export interface Call {
  host: Host
  assignmentId: AssignmentId
  /** As it stood when the call began. */
  ticket: Ticket
  directory: Directory
  /** Aborts when the Assignment is over. */
  signal: AbortSignal
  /** Stores what has been done so far for other nodes, where there can be any. */
  checkpoint: () => Promise<unknown>
}

export interface Tool<Input = unknown> {
  name: string
  description: string
  input: z.ZodType<Input>
  /** Answers in words for the worker, or throws a `Refusal`. */
  run(input: Input, call: Call): Promise<string>
}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool
}
