import type { Config } from '../config/schema.ts'
import type { Ticket } from '../domain/ticket.ts'

export function workerPrompt(_config: Config, _ticket?: Ticket): string {
  return ''
}
