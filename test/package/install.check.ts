import { globSync, mkdirSync, readFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { execa } from 'execa'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { findService } from '../../src/api/service-file.ts'
import { packageFile } from '../../src/support/package-files.ts'
import { runCli, startCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

// What a user gets of the last commit: with the machine's own Node, an empty cache and none of this checkout's modules.
const root = mkdtempSync(join(tmpdir(), 'superagent-package-'))
const clone = join(root, 'clone')
const env = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) =>
      /^npm_(?!config_(?!local_prefix))/.test(name) ? [[name, undefined]] : [],
    ),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  NODE_ENV: undefined,
  SUPERAGENT_CACHE_DIR: join(root, 'cache'),
}
const npm = (cwd: string, ...args: string[]) => execa('npm', args, { cwd, env })
const installed = (prefix: string) => [join(prefix, 'bin/dsh-superagent')]

/** How a demo that went as it should ends. */
const MERGED = {
  code: 0,
  stdout: expect.stringMatching(/^(?![^]*WITHOUT a sandbox)[^]*has ended: merged/),
  stderr: expect.any(String),
  signal: null,
}
const demo = (command: string[]) => runCli(['demo', '--exit'], { command, cwd: scratchFolder(), env })

const commandLineOf = (stateDir: string) => readFileSync(`/proc/${findService(stateDir).pid}/cmdline`, 'utf8')

async function expectPanel(url: string) {
  expect(await (await fetch(url)).text()).toMatch(/<script[^>]+\/assets\//)
}

beforeAll(async () => {
  await execa('git', ['clone', '--quiet', packageFile('.'), clone])
  await npm(clone, 'ci')
  await npm(clone, 'pack', '--ignore-scripts', '--pack-destination', root)
})
afterAll(() => rmSync(root, { recursive: true, force: true }))

const tarball = () => join(root, globSync('*.tgz', { cwd: root })[0])
const gitUrl = () => `git+${pathToFileURL(clone).href}`

test('a fresh clone: npm run demo', async () => {
  expect(await runCli(['run', 'demo', '--', '--exit'], { command: ['npm'], cwd: clone, env })).toEqual(MERGED)
})

test('a fresh clone: npm start serves the panel, and ends on SIGTERM', async () => {
  const folder = scratchFolder()
  const service = await startCli(writeConfig(folder, {}), {
    command: ['sh', '-c', 'shift; exec npm start -- "$@"', 'sh'],
    cwd: clone,
    env,
  })
  await expectPanel(service.url)
  expect(commandLineOf(join(folder, 'state'))).toContain('--max-semi-space-size')
  await service.kill('SIGTERM')
  await expect.poll(() => findService(join(folder, 'state'))).toBeUndefined()
})

test.for([
  ['npm pack', tarball],
  ['a git URL', gitUrl],
] as const)('installed into a project from %s', async ([, from]) => {
  const project = scratchFolder()
  writeFileSync(join(project, 'package.json'), '{ "private": true }')
  await npm(project, 'install', from())
  expect(await demo([join(project, 'node_modules/.bin/dsh-superagent')])).toEqual(MERGED)
  expect(globSync('node_modules/dsh-superagent/dist/{index.d.ts,panel/index.html}', { cwd: project })).toHaveLength(2)
})

test('installed globally from a git URL', async () => {
  const prefix = scratchFolder()
  await npm(prefix, 'install', '--global', '--prefix', prefix, gitUrl())
  expect(await demo(installed(prefix))).toEqual(MERGED)
})

test('installed globally from npm pack, the launcher passes on statuses and signals, and leaves no service', async () => {
  const prefix = join(root, 'global')
  mkdirSync(prefix)
  await npm(prefix, 'install', '--global', '--prefix', prefix, tarball())
  const options = { command: installed(prefix), cwd: scratchFolder(), env }
  expect(await demo(options.command)).toEqual(MERGED)
  const file = writeConfig(options.cwd, {})
  expect((await runCli(['status'], options)).code).toBe(3)

  const stopped = await startCli(file, options)
  await expectPanel(stopped.url)
  expect(commandLineOf(join(options.cwd, 'state'))).toContain('--max-semi-space-size')
  await stopped.kill('SIGTERM')
  expect((await stopped.finished).code).toBe(0)

  const killed = await startCli(file, options)
  await killed.kill('SIGKILL')
  await expect
    .poll(() =>
      fetch(killed.url).then(
        () => 'serves',
        () => 'gone',
      ),
    )
    .toBe('gone')
})
