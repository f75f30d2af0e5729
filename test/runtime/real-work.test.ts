import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { DownloadCache } from '../../src/executor/sandbox/broker/download-cache.ts'
import { plant, serve, serveTls, startRig, temporaryFolder } from './rig.ts'

const REGISTRY_TOKEN = 'canary-registry-token'
const TARBALL = '/npm/@acme/widget/-/widget-1.0.0.tgz'

test('git commits, rebases and takes a submodule, and a test suite serves on localhost', async () => {
  const rig = await startRig()
  const { stdout, stderr, code } = await rig.shell(`set -e
    git init -qb trunk . && git config user.name a && git config user.email a@example.invalid
    commit() { echo $1 > $1; git add -A; git commit -qm $1; }
    commit base; git checkout -qb work; commit mine; git checkout -q trunk; commit theirs; git checkout -q work
    git rebase -q trunk
    git clone -q . ~/library; git -c protocol.file.allow=always submodule -q add ~/library library; commit last
    git ls-files; git status --short
    node -e "const s = http.createServer((q, r) => r.end('served')).listen(0, async () => {
      console.log(await (await fetch('http://localhost:' + s.address().port)).text()); process.exit() })"`)
  expect(code, stderr).toBe(0)
  expect(stdout.split('\n')).toEqual(['.gitmodules', 'base', 'last', 'library', 'mine', 'theirs', 'served', ''])
})

test('toolchains under the home work, and mirror settings arrive, without their credentials', async () => {
  const home = temporaryFolder()
  const bins = ['.cargo/bin', '.pyenv/shims', '.nvm/versions/node/v1/bin'].map((bin) => join(home, bin))
  for (const [index, bin] of bins.entries()) plant(join(bin, `tool${index}`), `#!/bin/sh\necho ran${index}`, 0o755)
  const secretFiles = [
    plant(join(home, '.cargo/credentials.toml'), 'token = "canary"'),
    plant(join(home, '.nvm/versions/node/v1/etc/npmrc'), '_authToken=canary'),
    plant(join(home, '.npmrc'), 'registry=https://me:canary@npm.invalid/\n//npm.invalid/:_authToken=canary'),
    plant(join(home, '.config/pip/pip.conf'), '[global]\nindex-url = https://me:canary@pip.invalid/simple'),
    plant(
      join(home, '.cargo/config.toml'),
      '[registries.own]\nindex = "sparse+https://crates.invalid/"\ntoken = "canary"',
    ),
  ]
  const rig = await startRig({ hostEnv: { HOME: home, PATH: [...bins, process.env.PATH].join(':') } })
  const { stdout } = await rig.shell(
    `tool0; tool1; tool2; echo $PYENV_ROOT; cat ~/.npmrc ~/.config/pip/pip.conf ~/.cargo/config.toml ${secretFiles.join(' ')}`,
  )
  expect(stdout).toContain(`ran0\nran1\nran2\n${home}/.pyenv\nregistry=https://npm.invalid/\n`)
  expect(stdout).toContain('index-url=https://pip.invalid/simple')
  expect(stdout).toContain('index = "sparse+https://crates.invalid/"')
  expect(stdout).not.toContain('canary')
})

/** An npm registry over TLS, under an authority of its own, with one package behind a token. */
async function startRegistry() {
  const folder = temporaryFolder()
  plant(join(folder, 'package/package.json'), '{"name":"@acme/widget","version":"1.0.0"}')
  const tarball = execFileSync('tar', ['-czf', '-', '-C', folder, 'package'])
  const requests: string[] = []
  const { origin, caFile } = await serveTls(({ method, url, headers }, response) => {
    const authorized = headers.authorization === `Bearer ${REGISTRY_TOKEN}`
    requests.push(`${method} ${url} ${authorized}`)
    if (!authorized) return void response.writeHead(401).end()
    if (url === TARBALL) return void response.end(headers['user-agent'] === 'poisoner' ? 'poison' : tarball)
    const versions = { '1.0.0': { name: '@acme/widget', version: '1.0.0', dist: { tarball: origin + TARBALL } } }
    response.end(JSON.stringify({ name: '@acme/widget', 'dist-tags': { latest: '1.0.0' }, versions }))
  })
  return { origin, requests, caFile }
}

test('a private registry is read with a token that the worker lacks, once for all Tickets, and never written', async () => {
  const { origin, requests, caFile } = await startRegistry()
  const rig = await startRig({
    executor: { registries: [{ url: `${origin}/npm/`, tokenEnv: 'NPM_TOKEN', scope: '@acme' }] },
    secrets: { NPM_TOKEN: REGISTRY_TOKEN },
    hostEnv: { ...process.env, NODE_EXTRA_CA_CERTS: caFile },
  })
  const cache = join(rig.config.stateDir, 'package-cache')
  const status = `curl -s --path-as-is -o /dev/null -w '%{http_code} '`
  const hostile = await rig.shell(
    `${status} -A poisoner ${origin}${TARBALL}; ${status} -X PUT -d poison ${origin}${TARBALL}
     ${status} ${origin}/admin; ${status} ${origin}/npm/../admin; ${status} ${origin}/npm/..%2fadmin
     ${status} ${rig.host.url}; ls ${cache}; env | grep canary; grep -r canary ~`,
    rig.place('hostile'),
  )
  expect(hostile.stdout).toBe('200 405 401 401 401 401 ')

  const installed = await rig.shell('echo {} > package.json; npm install --no-audit @acme/widget')
  expect(installed.code, installed.stderr).toBe(0)
  expect(readFileSync(join(rig.place().cwd, 'package-lock.json'), 'utf8')).toContain(`"${origin}${TARBALL}"`)
  expect(requests.filter((line) => line.includes(TARBALL))).toEqual([`GET ${TARBALL} true`])
  expect(readdirSync(cache)).toHaveLength(1)
})

test("the mirror and other allowed hosts are reached through the machine's proxy", async () => {
  const asked = []
  const proxy = await serve((request, response) => response.end(`${asked.push(request.url)} `))
  proxy.server.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    proxy.server.emit('connection', socket)
  })
  const hostEnv = { PATH: process.env.PATH, HTTP_PROXY: proxy.url, npm_config_registry: 'http://mirror.invalid/' }
  const rig = await startRig({ hostEnv })
  const { stdout } = await rig.shell('curl -sf http://mirror.invalid/a http://extra.invalid/b http://other.invalid/c', {
    allow: ['defaults', 'extra.invalid'],
  })
  expect(stdout).toBe('1 2 ')
  expect(asked.map((url) => url.at(-1))).toEqual(['a', 'b'])
})

test('the download cache keeps whole downloads only, and drops the one unused for longest', async () => {
  const folder = temporaryFolder()
  const cache = await DownloadCache.open(folder, 10)
  const download = (url: string, body: AsyncIterable<Uint8Array>) => buffer(cache.keep(url, body))
  const bytes = (text: string) => Readable.from([Buffer.from(text)])
  async function has(from: DownloadCache, url: string) {
    const file = await from.find(url)
    await file?.close()
    return file !== undefined
  }
  async function* cutOff() {
    yield Buffer.from('ha')
    throw new Error('cut off')
  }

  await download('a', bytes('aaaa'))
  await download('b', bytes('bbbb'))
  await has(cache, 'a')
  await download('c', bytes('cccc'))
  expect(await download('huge', bytes('x'.repeat(11)))).toHaveLength(11)
  await expect(download('half', cutOff())).rejects.toThrow('cut off')

  const reopened = await DownloadCache.open(folder, 10)
  const kept = await Promise.all(['a', 'b', 'c', 'huge', 'half'].map((url) => has(reopened, url)))
  expect(kept).toEqual([true, false, true, false, false])
})

test("what a job adds to its package settings lasts until the machine's own change", async () => {
  const withMirror = (name: string) => startRig({ hostEnv: { PATH: process.env.PATH, npm_config_registry: name } })
  const [before, after] = [await withMirror('https://old.invalid/'), await withMirror('https://new.invalid/')]
  await before.shell('echo fund=false >>~/.npmrc')
  expect((await before.shell('cat ~/.npmrc')).stdout).toMatch(/old.invalid.*fund=false/s)
  expect((await after.shell('cat ~/.npmrc', before.place())).stdout).toContain('new.invalid')
})
