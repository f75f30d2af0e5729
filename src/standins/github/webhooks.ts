import { createHmac, randomUUID } from 'node:crypto'
import { PullRequest } from './pull-request.ts'
import { renderPullSummary } from './render-pulls.ts'
import { renderIssue, renderRepository, renderUser } from './render.ts'
import type { Announcement, World } from './world.ts'

export interface Delivery {
  id: string
  event: string
  body: string
  /** The answer to each attempt; 0 where there was none. */
  statuses: number[]
}

const PATIENCE_MS = 10_000

/** Signed deliveries, one after another. Like GitHub, it never repeats a failed one by itself. */
export class Webhooks {
  readonly deliveries: Delivery[] = []
  /** How often each is sent: 0 loses it, 2 repeats it. */
  copies = 1
  #target?: { url: string; secret: string }
  #held?: Delivery[]
  #queue = Promise.resolve()

  constructor(world: World) {
    world.on('announced', (announcement) => {
      if (!this.#target) return
      const body = JSON.stringify(payloadOf(world, announcement))
      const delivery = { id: randomUUID(), event: announcement.event, body, statuses: [] }
      this.deliveries.push(delivery)
      if (this.#held) this.#held.push(delivery)
      else this.#dispatch(delivery)
    })
  }

  sendTo(url: string, secret: string): void {
    this.#target = { url, secret }
  }

  stop(): void {
    this.#target = undefined
  }

  /** Delays deliveries until `release`. */
  hold(): void {
    this.#held ??= []
  }

  release(order: (held: Delivery[]) => Delivery[] = (held) => held): void {
    const held = this.#held ?? []
    this.#held = undefined
    for (const delivery of order(held)) this.#dispatch(delivery)
  }

  redeliver(delivery: Delivery): void {
    this.#queue = this.#queue.then(() => this.#send(delivery))
  }

  /** Resolves once all that was sent so far has been answered. */
  settled(): Promise<void> {
    return this.#queue
  }

  #dispatch(delivery: Delivery): void {
    for (let copy = 0; copy < this.copies; copy++) this.redeliver(delivery)
  }

  async #send({ id, event, body, statuses }: Delivery): Promise<void> {
    if (!this.#target) return
    const headers = {
      'content-type': 'application/json',
      'x-github-event': event,
      'x-github-delivery': id,
      'x-hub-signature-256': `sha256=${createHmac('sha256', this.#target.secret).update(body).digest('hex')}`,
    }
    try {
      const signal = AbortSignal.timeout(PATIENCE_MS)
      const response = await fetch(this.#target.url, { method: 'POST', headers, body, signal })
      await response.arrayBuffer()
      statuses.push(response.status)
    } catch {
      statuses.push(0)
    }
  }
}

function payloadOf(world: World, { event, action, repository, sender, conversation, details }: Announcement): object {
  const subject =
    conversation instanceof PullRequest && event.startsWith('pull_request')
      ? { pull_request: renderPullSummary(conversation) }
      : { issue: conversation && renderIssue(conversation) }
  return { action, ...subject, ...details, repository: renderRepository(repository), sender: renderUser(world, sender) }
}
