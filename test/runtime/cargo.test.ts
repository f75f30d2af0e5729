import { execFileSync, spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { createRepository } from '../support/repository.ts'
import { plant, serve, serveTls, startRig, temporaryFolder } from './rig.ts'

const DOWNLOAD = '/crates/widget/1.0.0/download'
/** Sparse indexes came with 1.68. Without such a cargo, curl and git make its requests. */
const HAS_CARGO = Number(/^cargo 1\.(\d+)/.exec(spawnSync('cargo', ['--version']).stdout?.toString())?.[1]) >= 68

const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`

/** A mirror of crates.io with one crate, whose index is served both sparse and by git. */
async function startMirror() {
  const folder = temporaryFolder()
  plant(join(folder, 'widget-1.0.0/Cargo.toml'), manifest('widget'))
  plant(join(folder, 'widget-1.0.0/src/lib.rs'), '')
  const crate = execFileSync('tar', ['-czf', '-', '-C', folder, 'widget-1.0.0'])
  const requests: string[] = []
  const { origin, caFile } = await serveTls((request, response) => {
    const { url } = request
    requests.push(url)
    const uploadPack = (flags: string[], input?: Buffer) =>
      execFileSync('git', ['upload-pack', '--stateless-rpc', ...flags, repository.path], { input })
    const answer = (type: string, body: string | Buffer) =>
      response.writeHead(200, { 'content-type': `application/x-git-upload-pack-${type}` }).end(body)
    if (url.startsWith('/git/info/refs'))
      return answer(
        'advertisement',
        `001e# service=git-upload-pack\n0000${uploadPack(['--advertise-refs']).toString()}`,
      )
    if (url === '/git/git-upload-pack')
      return void buffer(request).then((wants) => answer('result', uploadPack([], wants)))
    const body = url === DOWNLOAD ? crate : index[url.replace('/sparse/', '')]
    response.writeHead(body ? 200 : 404).end(body)
  })
  const index = {
    'config.json': JSON.stringify({ dl: `${origin}/crates` }),
    'wi/dg/widget': JSON.stringify({
      name: 'widget',
      vers: '1.0.0',
      deps: [],
      features: {},
      cksum: hash('sha256', crate),
    }),
  }
  const repository = createRepository(index)
  return { origin, caFile, requests }
}

const REPLACED = '[source.crates-io]\nreplace-with = "mirror"\n'

test.for([
  {
    how: 'a sparse index',
    file: 'config.toml',
    text: (origin) => `${REPLACED}[source.mirror]\nregistry = "sparse+${origin}/sparse/"`,
    byHand: (origin) => `curl -fsS ${origin}/sparse/config.json`,
  },
  {
    how: 'a git index in the older file',
    file: 'config',
    text: (origin) => `${REPLACED}[source.mirror]\nregistry = '${origin}/git'`,
    byHand: (origin) => `git clone -q ${origin}/git index`,
  },
  {
    how: 'an inline table',
    file: 'config.toml',
    text: (origin) => `${REPLACED}[registries]\nmirror = { index = "sparse+${origin}/sparse/", token = "canary" }`,
    byHand: (origin) => `curl -fsS ${origin}/sparse/config.json`,
  },
])('cargo fetches through a mirror given as $how, once for all Tickets', async ({ file, text, byHand }) => {
  const { origin, caFile, requests } = await startMirror()
  const cargoHome = temporaryFolder()
  plant(join(cargoHome, file), `${text(origin)}\n[http]\ncainfo = "${caFile}"\n`)
  const { PATH, RUSTUP_HOME } = process.env
  const rig = await startRig({ hostEnv: { PATH, RUSTUP_HOME, HOME: homedir(), CARGO_HOME: cargoHome } })
  const fetch = HAS_CARGO ? 'cargo fetch' : `${byHand(origin)} && curl -fsSO ${origin}${DOWNLOAD}`

  for (const place of [rig.place('one'), rig.place('two')]) {
    plant(join(place.cwd, 'Cargo.toml'), `${manifest('app')}[dependencies]\nwidget = "1"\n`)
    plant(join(place.cwd, 'src/lib.rs'), '')
    const { code, stdout, stderr } = await rig.shell(`grep ${origin} ~/.cargo/config.toml && ${fetch}`, place)
    expect(code, stderr).toBe(0)
    expect(stdout).not.toContain('canary')
  }
  expect(requests.filter((url) => url === DOWNLOAD)).toHaveLength(1)
})

test('the source that a mirror replaces is not opened to the worker', async () => {
  const visits = []
  const original = await serve((request, response) => response.end(`${visits.push(request.url)}`))
  const cargoHome = temporaryFolder()
  plant(join(cargoHome, 'config.toml'), `${REPLACED}registry = "${original.url}/index"\n`)
  const rig = await startRig({ hostEnv: { PATH: process.env.PATH, CARGO_HOME: cargoHome } })
  await rig.shell(`curl -s --noproxy '' ${original.url}`)
  expect(visits).toEqual([])
})

test.for([true, false])(
  'of a CARGO_HOME elsewhere only the programs show (in a readable folder: %s)',
  async (inSight) => {
    const parent = temporaryFolder()
    const CARGO_HOME = join(parent, 'cargo')
    plant(join(CARGO_HOME, 'bin/tool'), '#!/bin/sh\necho ran', 0o755)
    const credentials = plant(join(CARGO_HOME, 'credentials.toml'), 'token = "canary"')
    const rig = await startRig({
      executor: { readable: inSight ? [parent] : [] },
      hostEnv: { PATH: `${CARGO_HOME}/bin:${process.env.PATH}`, CARGO_HOME },
    })
    expect((await rig.shell(`tool; cat ${credentials}`)).stdout).toBe('ran\n')
  },
)
