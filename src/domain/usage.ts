/** Tokens. `input` leaves out those read from the provider's cache. */
export interface Usage {
  input: number
  cached: number
  output: number
}

export interface Limits {
  tokensPerTicket: number
  tokensPerDay: number
  messagesPerHour: number
}

export const HOUR_MS = 3_600_000
export const DAY_MS = 24 * HOUR_MS

export function tokens(usage: Usage): number {
  return usage.input + usage.cached + usage.output
}

/** Days since the epoch, in UTC. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS)
}

export type Budget = 'ticket' | 'day'

/** A person's allowance carries a Ticket past both budgets. */
export function exhaustedBudget(spent: Record<Budget, number>, allowance: number, limits: Limits): Budget | undefined {
  if (spent.ticket < allowance) return undefined
  if (spent.ticket >= limits.tokensPerTicket) return 'ticket'
  return spent.day >= limits.tokensPerDay ? 'day' : undefined
}
