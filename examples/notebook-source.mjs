import { readFile, writeFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { defineSource, pause, z } from 'dsh-superagent'

/** Each line added to FOLDER/requests.txt is a request, and each answer becomes a file beside it. */
export default defineSource({
  options: z.strictObject({ folder: z.string(), pollSeconds: z.number().positive().default(2) }),

  create({ folder, pollSeconds }, host) {
    const path = (name) => resolve(host.baseDir, folder, name)
    const finishedLines = async () => (await readFile(path('requests.txt'), 'utf8')).split('\n').slice(0, -1)
    const eventOf = (text, index) => ({
      id: `line-${index + 1}`, // derived from the event, so reading it again changes nothing
      threads: [{ key: `line-${index + 1}` }],
      channel: { address: {} },
      kind: 'message',
      at: host.now(),
      actor: { type: 'person', id: 'owner', name: 'The owner' },
      addressed: true,
      text,
      reception: { scope: 'lines' },
    })

    return {
      listens: () => true,

      async run(signal) {
        while (!signal.aborted) {
          const lines = await finishedLines()
          const read = await host.position('lines')
          if (read !== lines.length) {
            const events = lines.map(eventOf).slice(read ?? lines.length) // a first start begins at the present
            await host.receive(events, { lines: lines.length }) // one commit for both
          }
          await pause(pollSeconds * 1000, signal)
        }
      },

      async write({ key, thread, content }) {
        // Named by the key, so a second attempt makes no second file.
        if (content.type === 'message') await writeFile(path(`${thread}.${key}.md`), content.text)
        return { externalId: key }
      },
    }
  },
})
