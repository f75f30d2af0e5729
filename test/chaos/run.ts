import { parseArgs } from 'node:util'
import { z } from 'zod'
import installRuntime from '../support/global-setup.ts'
import { runChaos } from './chaos.ts'
import { CHECKS } from './checks.ts'

const SHOWN = 20

const option = { type: 'string' } as const
const whole = z.coerce.number().int().positive()
const parsed = z
  .object({ kills: whole.default(100), seed: whole.default(1), nodes: whole.default(1) })
  .safeParse(parseArgs({ options: { kills: option, seed: option, nodes: option } }).values)
if (!parsed.success) {
  console.error(`${z.prettifyError(parsed.error)}\nUsage: npm run chaos -- [--kills N] [--seed S] [--nodes 3]`)
  process.exit(2)
}

await installRuntime()
const enough = new AbortController()
process.once('SIGINT', () => {
  console.error('No more kills: settling and checking. Ctrl-C again ends the run at once')
  enough.abort()
})
const startedAt = performance.now()
const progress = (line: string) => console.error(line)
const { figures, violations, surprises, kept } = await runChaos({ ...parsed.data, enough: enough.signal, progress })

console.log(`Seed ${parsed.data.seed}, ${((performance.now() - startedAt) / 60_000).toFixed(1)} minutes`)
for (const [group, counts] of Object.entries(figures)) {
  console.log(`\n${group}`)
  for (const what of Object.keys(counts).sort()) console.log(`${String(counts[what]).padStart(7)}  ${what}`)
}
if (surprises.length > 0) console.log(['\nWhat the tools told the worker when they failed', ...surprises].join('\n  '))
console.log()
for (const name of Object.keys(CHECKS)) {
  const found = violations[name] ?? []
  console.log([`${found.length > 0 ? 'FAILED' : 'ok    '} ${name}`, ...found.slice(0, SHOWN)].join('\n         '))
}
if (kept) console.log(`\nThe logs, the state and evidence.json are in ${kept}`)
process.exit(kept ? 1 : 0)
