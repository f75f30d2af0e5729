import { globSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { expect, it } from 'vitest'
import { packageFile } from '../src/support/package-files.ts'

const SOURCE = packageFile('src')
const EVERYWHERE = ['domain', 'support']
const SERVICE = [...EVERYWHERE, 'config', 'store', 'engine']
const KIND = [...EVERYWHERE, 'sources/contract.ts', 'sources/split-message.ts']

/** What each folder may load besides itself. Types are free, except into a Source kind. */
const MAY_LOAD = {
  domain: [],
  support: ['domain'],
  config: EVERYWHERE,
  api: [...EVERYWHERE, 'config'],
  model: EVERYWHERE,
  store: EVERYWHERE,
  effects: [...EVERYWHERE, 'store'],
  engine: [...EVERYWHERE, 'store'],
  'sources/inbox': KIND,
  'sources/github': KIND,
  'sources/feishu': KIND,
  'sources/schedule': KIND,
  orchestrator: [...SERVICE, 'model'],
  executor: [...SERVICE, 'model', 'sources/contract.ts'],
  server: [...SERVICE, 'api', 'operation', 'orchestrator', 'executor/prompt.ts', 'sources/host'],
}

function imports() {
  return globSync('**/*.ts', { cwd: SOURCE }).flatMap((file) => {
    const found = readFileSync(join(SOURCE, file), 'utf8').matchAll(
      /^(?:import|export)( type)?\s[^']*?from '([^']+)'|\bimport\('([^']+)'\)/gm,
    )
    return [...found].map(([, typesOnly, named, lazy]) => {
      const name = named ?? lazy
      const ours = name.startsWith('.')
      return { file, typesOnly, ours, target: ours ? relative(SOURCE, join(SOURCE, dirname(file), name)) : name }
    })
  })
}

const within = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`)
const named = (found) => found.map(({ file, target }) => `${file} -> ${target}`)

it.for(Object.entries(MAY_LOAD))('%s loads only what it may', ([folder, allowed]) => {
  const own = imports().filter(({ file, ours }) => ours && within(file, folder))
  expect(own).not.toEqual([])
  const loaded = own.filter(({ typesOnly }) => !typesOnly)
  expect(named(loaded.filter(({ target }) => ![folder, ...allowed].some((each) => within(target, each))))).toEqual([])
})

it('the domain uses no library and does no I/O', () => {
  const outside = imports().filter(({ file, ours }) => !ours && within(file, 'domain'))
  expect(named(outside)).toEqual(['domain/ids.ts -> node:crypto'])
})

it.for(['github', 'feishu'])('only the list of kinds and `init` know the kind %s', (kind) => {
  const knowing = imports().filter(
    ({ file, target }) => within(target, `sources/${kind}`) && !within(file, `sources/${kind}`),
  )
  expect(named(knowing.filter(({ file }) => !within(file, 'cli/init')))).toEqual([
    `sources/host/kinds.ts -> sources/${kind}/source.ts`,
  ])
})
