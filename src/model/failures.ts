import type { Config } from '../config/schema.ts'
import { Fault } from '../domain/problem.ts'

export const MODEL_PROBLEM = 'model'

/** A failure that no Ticket caused. */
export interface Outage {
  fault: Fault
  /** It may pass by itself, so the request is worth repeating. */
  passing: boolean
}

const NO_BALANCE = /insufficient[_ ](quota|balance)|credit balance is too low/i
const NO_MODEL = /model[_ ]not[_ ](found|exist)/i

export function unreachable(url: string, cause: string): Outage {
  const fix = "Check `model.baseUrl`, the network and the provider's status page"
  return { fault: new Fault(`The model at ${new URL(url).origin} does not answer: ${cause}`, fix), passing: true }
}

/** Undefined when the provider objects to this one request. Its words stay out: they may repeat part of the key. */
export function outageOf(
  answer: { status: number; text: string },
  asked: { url: string; model: string },
  { apiKeyEnv }: Config['model'],
): Outage | undefined {
  const { status, text } = answer
  const provider = new URL(asked.url).origin
  const lasting = (message: string, fix: string) => ({ fault: new Fault(message, fix), passing: false })
  if (status === 402 || NO_BALANCE.test(text)) {
    return lasting(`The balance at ${provider} is used up`, 'Top up the account')
  }
  if (status === 401 || status === 403) {
    return apiKeyEnv === null
      ? lasting(`${provider} needs a key (${status})`, 'Name the variable that holds it in `model.apiKeyEnv`')
      : lasting(`${provider} refused the key in ${apiKeyEnv} (${status})`, `Put a valid key in ${apiKeyEnv}`)
  }
  if (status === 404 || status < 400 || NO_MODEL.test(text)) {
    const fix = "Check the model's name, and that `model.baseUrl` is complete: many end in /v1"
    return lasting(`${provider} does not serve the model ${asked.model} at that address (${status})`, fix)
  }
  return status === 429 || status >= 500 ? unreachable(asked.url, `status ${status}`) : undefined
}
