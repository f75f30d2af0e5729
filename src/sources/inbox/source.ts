import { defineSource, type Received } from '../contract.ts'
import { eventOf } from './events.ts'
import { options } from './options.ts'
import { repositoryOf, repositoryPort } from './repository.ts'

export default defineSource({
  options,
  create(options, host) {
    const repository = options.repository ? repositoryOf(options.repository, host.baseDir) : undefined
    const repositories = repository ? [{ source: host.name, name: repository.name }] : []
    return {
      listens: () => true,
      async submit(body) {
        const [received] = await host.receive([eventOf(body, host.now(), repositories)])
        return received as Received
      },
      // The host's record of a write is all there is: the API shows it.
      write: async ({ key }) => ({ externalId: key }),
      channel: (thread) => ({ thread, address: {} }),
      locate: (reference) => (reference.includes('://') ? undefined : { eventIds: [reference], thread: reference }),
      ...(repository && { repository: repositoryPort(repository) }),
    }
  },
})
