import type { Context } from '../context.ts'
import { messageOf } from '../domain/problem.ts'
import type { Json } from '../domain/trigger.ts'
import type { Sources } from '../sources/host/sources.ts'
import { positionsUnder } from '../store/queries/positions.ts'
import { listProblems } from '../store/queries/problems.ts'
import { allOpenAttentions } from '../store/reads/tickets.ts'
import { backoff } from '../support/backoff.ts'
import { type Alert, attentionAlert, problemAlert } from './alerts.ts'
import { inRounds } from './rounds.ts'

/** A Problem that comes and goes is told once in this time. */
const QUIET_MS = 30 * 60_000
const WEBHOOK_TIMEOUT_MS = 10_000
const MOST_PER_ROUND = 10

type Target = 'channel' | 'webhook'
type Send = (alert: Alert) => Promise<void>
/** Kept as read positions, by Problem or Attention, so that a restart tells nothing again. */
type Told = Record<string, { id: string; at: number } | undefined>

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
  const ledger = `operation:${target}`
  const told = (await positionsUnder(store.db, ledger, '')) as Told
  const record = (entries: Record<string, Json>) => engine.receive(ledger, [], entries)

  const problems = (await listProblems(store.db)).filter(({ key }) => key !== problemKeyOf(target))
  const raisedBy = now - (config().notify?.afterMinutes ?? 0) * 60_000
  const due = new Map<string, () => Alert | Promise<Alert>>()
  const standing = new Set<string>()
  for (const problem of problems) {
    const [key, alert] = [`problem ${problem.key}`, problemAlert(problem)]
    const last = told[key]
    standing.add(key)
    if (!last || (last.id !== alert.id && now - last.at >= QUIET_MS)) due.set(key, () => alert)
  }
  for (const attention of await allOpenAttentions(store.db)) {
    const key = `attention ${attention.id}`
    standing.add(key)
    if (!told[key] && attention.createdAt <= raisedBy) due.set(key, () => attentionAlert(context, attention))
  }

  for (const [key, alertOf] of [...due].slice(0, MOST_PER_ROUND)) {
    const alert = await alertOf()
    await send(alert)
    await record({ [key]: { id: alert.id, at: now } })
  }
  const over = Object.keys(told).filter((key) => !standing.has(key) && now - (told[key]?.at ?? 0) >= QUIET_MS)
  if (over.length > 0) await record(Object.fromEntries(over.map((key) => [key, null])))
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
