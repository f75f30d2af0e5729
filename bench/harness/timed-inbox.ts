import { defineSource } from '../../src/sources/contract.ts'
import inbox from '../../src/sources/inbox/source.ts'
import { printEffectStart } from './effect-start.ts'

/** A plugin, as nothing outside the service can see the moment at which a Source is handed a write. */
export default defineSource({
  options: inbox.options,
  create(options, host) {
    const source = inbox.create(options, host)
    return {
      ...source,
      write(write) {
        printEffectStart(write.thread)
        return source.write(write)
      },
    }
  },
})
