import type { Context } from '../context.ts'
import { messageOf } from '../domain/problem.ts'
import type { Sources } from '../sources/host/sources.ts'
import { positionsUnder } from '../store/queries/positions.ts'
import { listProblems } from '../store/queries/problems.ts'
import { allOpenAttentions } from '../store/reads/tickets.ts'
import { backoff } from '../support/backoff.ts'
import { type Alert, attentionAlert, problemAlert } from './alerts.ts'
import { inRounds } from './rounds.ts'

/** A Problem that comes back sooner, as after a restart, is the same one. */
const QUIET_MS = 30 * 60_000
const WEBHOOK_TIMEOUT_MS = 10_000
const MOST_PER_ROUND = 10

type Target = 'channel' | 'webhook'
type Send = (alert: Alert) => Promise<void>
/** By Problem or Attention that was told, when it was found gone. Kept as positions, so that it outlasts a restart. */
type Ledger = Record<string, { goneAt: number | null } | undefined>

/** Tells the operator once of each Problem, and of each Attention left waiting. */
export function keepOperatorTold(context: Context, sources: Sources, signal: AbortSignal): Promise<void> {
  const { config, engine, problems, secrets } = context
  const failing = new Map<Target, { times: number; retryAt: number }>()

  async function use(target: Target, sender: () => Send): Promise<void> {
    const { times = 0, retryAt = 0 } = failing.get(target) ?? {}
    if (performance.now() < retryAt) return
    try {
      await tellAll(context, target, sender())
      failing.delete(target)
      problems.clear(problemKeyOf(target))
    } catch (error) {
      if (signal.aborted) return
      failing.set(target, { times: times + 1, retryAt: performance.now() + backoff(times + 1, 250, 300_000) })
      problems.raiseError(problemKeyOf(target), `The operator's ${target} cannot be told`, error, 'Check `notify`')
    }
  }

  // A wrong setting shows at once, and not first when there is something to tell.
  function toChannel(reference: string): Send {
    const channel = sources.channel(reference)
    return ({ id, text }) => engine.announce(channel, `${reference} ${id}`, text)
  }

  function toWebhook(variable: string): Send {
    const url = secrets.require(variable)
    return (alert) => post(url, secrets.mask(JSON.stringify(alert)), signal)
  }

  return inRounds(context, signal, async () => {
    const { channel, webhookUrlEnv } = config().notify ?? {}
    if (channel) await use('channel', () => toChannel(channel))
    else problems.clear(problemKeyOf('channel'))
    if (webhookUrlEnv) await use('webhook', () => toWebhook(webhookUrlEnv))
    else problems.clear(problemKeyOf('webhook'))
  })
}

const problemKeyOf = (target: Target) => `notify:${target}`

async function tellAll(context: Context, target: Target, send: Send): Promise<void> {
  const { store, engine, config } = context
  const now = Date.now()
  const owner = `operation:${target}`
  const ledger = (await positionsUnder(store.db, owner, '')) as Ledger
  const record = (key: string, entry: Ledger[string]) => engine.receive(owner, [], { [key]: entry ?? null })

  const standing = new Map<string, () => Alert | Promise<Alert>>()
  for (const problem of await listProblems(store.db)) {
    if (problem.key !== problemKeyOf(target)) standing.set(`problem ${problem.key}`, () => problemAlert(problem))
  }
  const raisedBy = now - (config().notify?.afterMinutes ?? 0) * 60_000
  for (const attention of await allOpenAttentions(store.db)) {
    const key = `attention ${attention.id}`
    if (attention.createdAt <= raisedBy || ledger[key]) standing.set(key, () => attentionAlert(context, attention))
  }

  for (const [key, entry] of Object.entries(ledger)) {
    const goneAt = standing.has(key) ? null : (entry?.goneAt ?? now)
    if (goneAt !== null && now - goneAt >= QUIET_MS) await record(key, undefined)
    else if (goneAt !== entry?.goneAt) await record(key, { goneAt })
  }
  for (const [key, alertOf] of [...standing].filter(([each]) => !ledger[each]).slice(0, MOST_PER_ROUND)) {
    await send(await alertOf())
    await record(key, { goneAt: null })
  }
}

async function post(url: string, body: string, stopping: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(WEBHOOK_TIMEOUT_MS)])
  const headers = { 'content-type': 'application/json' }
  const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'error' }).catch((error) => {
    throw new Error(messageOf(error.cause ?? error))
  })
  await response.body?.cancel()
  if (!response.ok) throw new Error(`it answered ${response.status}`)
}
