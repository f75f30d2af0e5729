import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { onTestFinished } from 'vitest'
import { z } from 'zod'
import { defineSource, Fault, Refusal } from '../../src/sources/contract.ts'
import { scratchFolder } from '../support/service.ts'

/** A Source kind that the test steers, installed as a plugin module beside the configuration. */
export function installPlatform() {
  const folder = scratchFolder()
  const platform = {
    folder,
    hosts: {},
    accounts: { alice: '1', bob: '2' },
    writers: [],
    down: false,
    writes: [],
    runs: 0,
    run: (_signal) => Promise.resolve(),
    write: (_write) => Promise.resolve({}),
    /** Answers the Trigger's id. */
    async say(id: string, text: string, source = 'forum') {
      const actor = { type: 'person', id, name: 'someone' }
      const event = {
        id: text,
        kind: 'message',
        at: Date.now(),
        actor,
        addressed: true,
        text,
        reception: { scope: 'posts' },
      }
      const [{ triggerId }] = await platform.hosts[source].receive([
        { ...event, threads: [{ key: text }], channel: { address: null } },
      ])
      return triggerId
    },
  }
  const reachable = () => {
    if (platform.down) throw new Error('The platform is down')
  }
  const kind = defineSource({
    options: z.strictObject({ size: z.number().optional() }),
    create(_options, host) {
      platform.hosts[host.name] = host
      return {
        listens: () => true,
        run: (signal) => (platform.runs++, platform.run(signal)),
        write: (write) => (platform.writes.push(write), platform.write(write)),
        async identify(name) {
          reachable()
          if (!platform.accounts[name]) throw new Refusal('not_found', `Nobody is called ${name}`)
          return { id: platform.accounts[name], name }
        },
        async members(sync) {
          reachable()
          if (sync !== 'writers') throw new Fault('Only writers can be synced', 'Write `sync: writers`')
          return platform.writers.map((id) => ({ id, name: id }))
        },
      }
    },
  })
  const key = pathToFileURL(folder).href
  globalThis[key] = kind
  onTestFinished(() => void Reflect.deleteProperty(globalThis, key))
  writeFileSync(join(folder, 'forum.mjs'), `export default globalThis[${JSON.stringify(key)}]`)
  return platform
}
