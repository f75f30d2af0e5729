import { backoff, pause } from '../../../support/backoff.ts'
import { RetryLater } from '../../contract.ts'

export type Headers = Record<string, string | number | undefined>

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const BURST = 10
const WRITE_POINTS = 5
const MOST_THRIFT = 30

/** Spaces work evenly, after a small burst. */
class Pace {
  readonly #gapMs: number
  #paidUntil = 0

  constructor(perMinute: number) {
    this.#gapMs = MINUTE / perMinute
  }

  spend(points: number): void {
    this.#paidUntil = Math.max(this.#paidUntil, performance.now()) + points * this.#gapMs
  }

  waitMs(): number {
    return Math.max(0, this.#paidUntil - BURST * this.#gapMs - performance.now())
  }
}

/** One budget for all requests. Only polling waits for it, so it gives way to webhooks, reads and writes. */
export class Budget {
  readonly #requests: Pace
  readonly #writes: Pace
  /** By quota: a token has one, and an App one for each installation. */
  readonly #pausedUntil = new Map<string, number>()
  readonly #thrift = new Map<string, number>()
  #strikes = 0

  constructor(requestsPerMinute: number) {
    this.#requests = new Pace(requestsPerMinute)
    this.#writes = new Pace(requestsPerMinute / 10)
  }

  /** How long polling should wait before its next request. */
  waitMs(): number {
    return this.#requests.waitMs()
  }

  async spend(quota: string, writing: boolean): Promise<void> {
    if (writing) {
      this.#writes.spend(1)
      const wait = this.#writes.waitMs()
      if (wait > 0) await pause(wait)
    }
    const left = (this.#pausedUntil.get(quota) ?? 0) - performance.now()
    if (left > 0) throw limitReached(left)
    this.#requests.spend(writing ? WRITE_POINTS : (this.#thrift.get(quota) ?? 1))
  }

  /** Slows polling while the hour's quota is going more than twice as fast as the hour. */
  answered(quota: string, headers: Headers, now: number): void {
    this.#strikes = 0
    const quotaLeft = Number(headers['x-ratelimit-remaining']) / Number(headers['x-ratelimit-limit'])
    const hourLeft = (Number(headers['x-ratelimit-reset']) * 1000 - now) / HOUR
    const haste = Math.max(1, hourLeft / quotaLeft / 2) || 1
    this.#thrift.set(quota, Math.min(MOST_THRIFT, haste ** 2))
  }

  /** Records a rate-limit answer, and gives the error for it. */
  limited(quota: string, headers: Headers, now: number): RetryLater {
    const asked = Number(headers['retry-after']) * 1000
    const reset = headers['x-ratelimit-remaining'] === '0' ? Number(headers['x-ratelimit-reset']) * 1000 - now : 0
    const wait = Math.min(HOUR, Math.max(1000, asked || reset || backoff(++this.#strikes, MINUTE, HOUR)))
    this.#pausedUntil.set(quota, performance.now() + wait)
    return limitReached(wait)
  }
}

function limitReached(waitMs: number): RetryLater {
  return new RetryLater(`GitHub's rate limit is reached, for ${Math.ceil(waitMs / 1000)} s more`, Math.ceil(waitMs))
}
