import { Refusal } from '../../domain/problem.ts'
import type { Write } from '../../domain/write.ts'
import type { Said } from '../../engine/messages.ts'
import { findWrite } from '../../store/queries/writes.ts'
import { pause } from '../../support/backoff.ts'
import { prompt } from '../../support/prompts.ts'
import type { Host } from '../host.ts'
import type { Call } from './tool.ts'

const PATIENCE_MS = 20_000

/** Waits a while for a write to be sent or refused. One that has to be tried again is not waited for. */
export async function outcomeOf({ store }: Host, write: Write, signal: AbortSignal): Promise<Write> {
  const deadline = Date.now() + PATIENCE_MS
  while (true) {
    const changed = new AbortController()
    using listening = new DisposableStack()
    listening.defer(
      store.onChange((change) => change.type === 'ticket' && change.id === write.ticketId && changed.abort()),
    )
    const current = (await findWrite(store.db, write.id)) ?? write
    const underWay = (current.state === 'pending' || current.state === 'sending') && current.retryAt === null
    if (!underWay || signal.aborted || Date.now() >= deadline) return current
    await pause(deadline - Date.now(), AbortSignal.any([signal, changed.signal]))
  }
}

/** For a message, which the worker need not wait for. */
export function describeSaid({ repeated, paused }: Said): string {
  return prompt(`worker/results#${repeated ? 'repeated' : paused ? 'paused' : 'said'}`)
}

/** For a write whose result the worker may need, such as a new issue's address. */
export async function describeOutcome({ host, signal }: Call, said: Said): Promise<string> {
  if (said.paused) return describeSaid(said)
  const { state, result, error } = await outcomeOf(host, said.write, signal)
  if (state === 'failed') throw new Refusal('conflict', `The platform refused it: ${error}`)
  if (state !== 'sent') return prompt('worker/results#queued')
  return [prompt(`worker/results#${said.repeated ? 'repeated' : 'done'}`), result?.url].filter(Boolean).join(' ')
}
