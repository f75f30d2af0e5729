import { defineSource } from '../contract.ts'
import { check } from './check.ts'
import { firingId } from './events.ts'
import { options } from './options.ts'
import { poll } from './poll.ts'

export default defineSource({
  options,
  editable: ['cron', 'timezone'],
  create: (options, host) => ({
    listens: () => true,
    run: (signal) => poll(options, host, signal),
    // Without a `channel`, the host's record of a write is all there is: the panel shows it.
    write: async ({ key }) => ({ externalId: key }),
    locate: (id) => (firingId(Date.parse(id) || 0) === id ? { eventIds: [id], thread: id } : undefined),
    check: () => check(options, host),
  }),
})
