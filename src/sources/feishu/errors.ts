import { messageOf } from '../../domain/problem.ts'
import { Fault } from '../contract.ts'

const CODES = {
  throttled: [99991400, 230020],
  'no-quota': [99991403],
  'bad-token': [99991661, 99991663, 99991665, 99991668],
  'no-scope': [99991672, 230027],
  'no-bot': [11205, 230006, 232025],
  'chat-closed': [230002, 230013, 230038, 230075, 232009, 232011],
  recalled: [230011, 230110],
  'takes-no-reply': [230019, 230050, 230054, 230111],
  'topics-unsupported': [230071, 230072],
  'bad-content': [230001, 230025, 230099],
  'content-filter': [230022, 230028],
}

export type Cause = keyof typeof CODES | 'other'

const PUBLISH = 'in the developer console, then publish a new version of the app'
const FIXES: Partial<Record<Cause, string>> = {
  'no-scope': `Grant the scopes that \`doctor\` names ${PUBLISH}`,
  'no-bot': `Add the Bot feature ${PUBLISH}`,
  'chat-closed': 'Add the bot to that chat, or take the chat out of the configuration',
}

export function causeOf(code: number): Cause {
  const [cause = 'other'] = Object.entries(CODES).find(([, codes]) => codes.includes(code)) ?? []
  return cause as Cause
}

/** Feishu understood the request and said no: the same request would get the same answer. */
export class Declined extends Fault {
  readonly reason: Cause

  constructor(code: number, message: string) {
    const reason = causeOf(code)
    super(`Feishu answered ${code}: ${message}`, FIXES[reason] ?? `Look up code ${code} in the Open Platform's docs`)
    this.reason = reason
  }
}

export function declined(error: unknown, ...reasons: Cause[]): boolean {
  return error instanceof Declined && reasons.includes(error.reason)
}

/** For `catch`, where a no is an answer and only a failure to get one is an error. */
export function nothingIfDeclined(error: unknown): undefined {
  if (!(error instanceof Declined)) throw error
}

export function explain(error: unknown): { detail: string; fix: string } {
  return {
    detail: messageOf(error),
    fix: error instanceof Fault ? error.fix : 'It is tried again; `doctor` tells more',
  }
}
