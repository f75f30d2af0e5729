import { z } from 'zod'
import type { FilteredEvent } from '../../contract.ts'
import { tolerate } from '../api/errors.ts'
import { identity, time } from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { eventIds } from '../names.ts'
import type { Task } from './schedule.ts'

const notifications = z.array(
  z.object({
    updated_at: time,
    subject: z.object({ url: z.string().nullish() }),
    repository: identity,
  }),
)

/**
 * A classic token's notifications. They only say where to look: a quiet repository out of its turn, or one that is
 * not listened to, so that `why` can say so. None is marked as read, as the account may be a person's.
 */
export function watchNotifications(connection: Connection, look: (repository: string) => void): Task {
  const { api, host, repositories } = connection
  let everyMs = 60_000
  let modified: string | number | undefined
  let since = 0
  return {
    everyMs: () => everyMs,
    patience: () => 1,
    async run() {
      const url = '/notifications?all=true&participating=true'
      const headers = modified ? { 'if-modified-since': modified } : {}
      const answer = await api.exchange({ method: 'GET', url, headers }).catch(tolerate(403, 404))
      everyMs = answer ? Number(answer.headers['x-poll-interval'] ?? 60) * 1000 : Infinity
      if (answer?.status !== 200) return

      const fresh = notifications.parse(answer.data).filter(({ updated_at }) => updated_at + 1000 > since)
      const elsewhere: FilteredEvent[] = []
      for (const { repository, subject } of fresh) {
        const name = repository.full_name
        const number = Number(/\/(?:issues|pulls)\/(\d+)$/.exec(subject.url ?? '')?.[1])
        const listened = await repositories.recognise(repository)
        if (listened) look(listened)
        else if (number) {
          const id = eventIds.notification({ repository: name, number })
          elsewhere.push({ id, filtered: `${name} is not among this Source's \`repositories\`` })
        }
      }
      if (elsewhere.length > 0) await host.receive(elsewhere)
      modified = answer.headers['last-modified']
      since = Math.max(since, ...fresh.map(({ updated_at }) => updated_at))
    },
  }
}
