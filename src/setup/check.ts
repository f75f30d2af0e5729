import { type Check, Fault, messageOf } from '../domain/problem.ts'

/** `attempt` answers with a detail to show, or throws. */
export async function check(name: string, attempt: () => Promise<string | void>): Promise<Check> {
  try {
    const detail = await attempt()
    return { name, ok: true, ...(detail && { detail }) }
  } catch (error) {
    const fix = error instanceof Fault ? error.fix : 'Put right what the message names, and try again'
    return { name, ok: false, detail: messageOf(error), fix }
  }
}
