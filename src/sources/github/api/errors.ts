import type { z } from 'zod'
import { Fault } from '../../../domain/problem.ts'

const FIXES: Record<number, string> = {
  401: "Replace the token or the App's key: it is wrong, expired or revoked",
  403: 'Run `dsh-superagent doctor`, which names each missing permission',
  404: 'Check the name and `apiUrl`, and that the account or App has access to the repository',
}

/** GitHub understood the request and said no. */
export class Denial extends Fault {
  readonly status: number
  /** In GitHub's words. */
  readonly reason: string

  constructor(status: number, request: string, reason: string) {
    super(`GitHub answered ${status} to ${request}: ${reason}`, FIXES[status] ?? 'Run `dsh-superagent doctor`')
    this.status = status
    this.reason = reason
  }
}

export function isDenial(error: unknown, ...statuses: number[]): error is Denial {
  return error instanceof Denial && statuses.includes(error.status)
}

/** For `catch`: turns these denials into no answer. */
export function tolerate(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (isDenial(error, ...statuses)) return undefined
    throw error
  }
}

export const unlessGone = tolerate(404, 410)

export function understand<T>(data: unknown, schema: z.ZodType<T>, what: string): T {
  const parsed = schema.safeParse(data)
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  throw new Fault(
    `The answer to ${what} is not what GitHub gives (${issue?.path.join('.')}: ${issue?.message})`,
    'Check `apiUrl`: it is https://api.github.com, or https://HOST/api/v3 for Enterprise Server',
  )
}
