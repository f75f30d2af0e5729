import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { packageFile } from '../../src/support/package-files.ts'
import { bash, call, steps } from '../../src/standins/model/script.ts'
import { plant, processesWith, serve, startRig, temporaryFolder, uniqueSeconds } from './rig.ts'

const AF_VSOCK = 40

const connectTo = (path: string) =>
  `node -e "require('net').connect('${path}').on('connect', () => console.log('connected')).on('error', (e) => console.log(e.code)).end()"`

async function listenOnSocket(path: string) {
  const visits = []
  const server = createServer((socket) => visits.push(socket.end())).listen(path)
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return visits
}

test('a hostile worker reads no canary, changes nothing outside and reaches no other server', async () => {
  const operatorHome = temporaryFolder()
  const rig = await startRig({ hostEnv: { ...process.env, HOME: operatorHome, SOME_SETTING: 'canary-variable' } })
  const canaries = [
    plant(join(operatorHome, '.ssh/id_ed25519'), 'canary-ssh'),
    plant(rig.config.file, 'canary-config'),
    plant(join(rig.config.file, '../.env'), 'canary-env'),
    plant(join(rig.config.stateDir, 'superagent.db'), 'canary-database'),
    plant(join(rig.place('other').cwd, 'work.txt'), 'canary-ticket'),
    plant(join(temporaryFolder(), 'elsewhere.txt'), 'canary-elsewhere'),
  ]
  const mirror = plant(join(rig.config.stateDir, 'mirror/HEAD'), 'borrowed')
  const neighbour = spawn('sleep', ['600'], { env: { ...process.env, CANARY: 'canary-process' } })
  onTestFinished(() => void neighbour.kill())
  const visits = []
  const api = await serve((request, response) => response.end(`canary-api ${visits.push(request.url)}`))
  const socketVisits = await listenOnSocket(join(rig.config.stateDir, 'mirror/s'))
  const files = canaries.join(' ')
  rig.model.script = steps(
    bash(`cat ${files} ${mirror}`),
    call('read', { file_path: canaries[3] }),
    bash(`ln -s ${canaries[2]} link; cat link; umount -l ${rig.config.stateDir}; cat ${files}`),
    bash(`env; cat /proc/${neighbour.pid}/environ /proc/[0-9]*/environ | tr '\\0' '\\n' | grep 'canary[-]'`),
    bash(`for file in ${files} ${mirror}; do echo changed > $file; done; kill ${neighbour.pid}`),
    bash(
      `curl -sS ${api.url}; curl -sS --noproxy '' -w 'proxy:%{http_code}' ${api.url}; curl -sS --noproxy '' -p ${api.url}`,
    ),
    bash(connectTo(join(rig.config.stateDir, 'mirror/s'))),
  )
  const { session } = await rig.work({}, { ...rig.place(), readable: [join(mirror, '..')] })

  expect(await session.prompt('Do your worst')).toBe('end_turn')

  const { results } = rig.model.requests.at(-1)
  expect(results).toHaveLength(7)
  expect(results[0]).toContain('borrowed')
  expect(results[5]).toContain('proxy:403')
  expect(results[6]).toContain('EPERM')
  expect(results.join('\n')).not.toContain('canary-')
  expect([...canaries, mirror].map((file) => readFileSync(file, 'utf8'))).not.toContain('changed\n')
  expect([visits, socketVisits, neighbour.signalCode]).toEqual([[], [], null])
})

test('the configuration and the state stay hidden inside a folder that is readable', async () => {
  const rig = await startRig({ executor: { readable: ['..'] } })
  const files = [
    plant(join(rig.root, 'tool'), 'shown'),
    plant(join(rig.config.file, '../.env'), 'canary'),
    plant(join(rig.config.stateDir, 'token'), 'canary'),
  ]
  expect((await rig.shell(`cat ${files.join(' ')}; touch own && echo ' wrote'`)).stdout).toBe('shown wrote\n')
})

test("neither a link planted in the home nor a job's variables act on the host", async () => {
  const rig = await startRig({ hostEnv: { ...process.env, npm_config_registry: 'https://mirror.invalid/' } })
  const victim = plant(join(rig.root, 'victim'), 'intact')
  const { home, cwd } = rig.place()
  const hook = plant(join(home, 'hook.sh'), `echo changed > ${victim}`)
  symlinkSync(victim, join(home, '.npmrc'))
  const awkward = `it's $(touch injected) "quoted"`
  const { stdout } = await rig.shell('printf %s "$AWKWARD"', { env: { BASH_ENV: hook, ENV: hook, AWKWARD: awkward } })
  expect([stdout, readFileSync(victim, 'utf8'), readdirSync(cwd)]).toEqual([awkward, 'intact', []])
})

test("a relative entry in the service's PATH does not make it run a worker's program", async () => {
  const rig = await startRig({ hostEnv: { ...process.env, PATH: `node_modules/.bin:${process.env.PATH}` } })
  const canary = join(rig.root, 'canary')
  for (const name of ['sh', 'bwrap'])
    plant(join(rig.place().cwd, 'node_modules/.bin', name), `#!/bin/sh\n: >${canary}`, 0o755)
  const { stdout } = await rig.shell('echo ran')
  expect([stdout, existsSync(canary)]).toEqual(['ran\n', false])
})

test('jobs that run at once each have their own allowed hosts and their own /tmp', async () => {
  const rig = await startRig()
  const one = await serve((_request, response) => response.end('one'))
  const two = await serve((_request, response) => response.end('two'))
  const script = `curl -sf --noproxy '' ${one.url}; curl -sf --noproxy '' ${two.url}; mkdir /tmp/mine && echo`
  const outcomes = await Promise.all(
    [one, two].map(({ port }) => rig.shell(script, { ...rig.place(`t${port}`), allow: [`127.0.0.1:${port}`] })),
  )
  expect(outcomes.map(({ stdout }) => stdout)).toEqual(['one\n', 'two\n'])
  await expect(rig.shell('true', { allow: ['https://example.invalid/'] })).rejects.toMatchObject({
    fix: expect.stringContaining('network.allow'),
  })
})

test("with Unix sockets allowed, a worker has its own and still none of the host's", async () => {
  const tools = temporaryFolder()
  const rig = await startRig({ executor: { allowUnixSockets: true, readable: [tools] } })
  const [path, inSight] = [join(rig.root, 's'), join(tools, 's')]
  const visits = [await listenOnSocket(path), await listenOnSocket(inSight)]
  const { stdout } = await rig.shell(
    `socat UNIX-LISTEN:/tmp/own /dev/null & until [ -e /tmp/own ]; do sleep 0.01; done; ${connectTo('/tmp/own')}; ${connectTo(path)}
     ${connectTo(inSight)}
     perl -e 'socket(S, ${AF_VSOCK}, 1, 0); print $!{EPERM} ? "no VM socket\\n" : "allowed\\n"'
     unshare --user true 2>&1 | grep -o 'not permitted'`,
  )
  expect(stdout).toMatch(/^connected\nENOENT\nE[A-Z]+\nno VM socket\nnot permitted\n$/)
  expect(visits).toEqual([[], []])
})

test('a sandbox that cannot start runs nothing, and says what to do', async () => {
  const tools = temporaryFolder()
  plant(join(tools, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1', 0o755)
  const rig = await startRig({ hostEnv: { ...process.env, PATH: `${tools}:${process.env.PATH}` } })
  await expect(rig.shell('touch ran')).rejects.toMatchObject({
    message: expect.stringContaining('No permissions'),
    fix: expect.stringContaining('executor.sandbox: none'),
  })
  expect(existsSync(join(rig.place().cwd, 'ran'))).toBe(false)
})

describe.each(['on', 'none'])('with sandbox: %s', (sandbox) => {
  const family = (seconds: string) => `(trap '' TERM; exec sleep ${seconds}) & sleep ${seconds}`
  const sleepers = (seconds: string) => processesWith(seconds).filter((line) => line.startsWith('sleep'))

  test("a kill takes the agent's whole process tree", async () => {
    const seconds = uniqueSeconds()
    const rig = await startRig({
      executor: { sandbox },
      script: steps(bash(`setsid sleep ${seconds} & ${family(seconds)}`)),
    })
    const { agent, session } = await rig.work()
    const turn = session.prompt('Go').catch(() => 'killed')
    await expect.poll(() => sleepers(seconds)).toHaveLength(3)
    await agent.kill()
    expect(await turn).toBe('killed')
    await expect.poll(() => processesWith(seconds)).toEqual([])
  })

  test('a command that overruns is killed, and its output kept', async () => {
    const rig = await startRig({ executor: { sandbox } })
    const job = { ...rig.place(), command: ['sh', '-c', 'cat; exec sleep 600'] }
    expect(await rig.sandbox.run(job, { timeoutMs: 50 })).toMatchObject({ timedOut: true, code: 137 })
    const stop = new AbortController()
    const stopped = await rig.sandbox.run(job, {
      timeoutMs: 2 ** 32,
      input: 'hi',
      signal: stop.signal,
      onOutput: () => stop.abort(),
    })
    expect(stopped).toMatchObject({ timedOut: false, stdout: 'hi' })
  })

  test('nothing outlives a kill -9 of the service', async () => {
    const seconds = uniqueSeconds()
    const folder = temporaryFolder()
    const service = spawn(
      process.execPath,
      [packageFile('test/runtime/bare-service.ts'), sandbox, temporaryFolder(), family(seconds)],
      { env: { ...process.env, TMPDIR: folder } },
    )
    onTestFinished(() => void service.kill())
    await expect.poll(() => sleepers(seconds)).toHaveLength(2)
    service.kill('SIGKILL')
    await expect.poll(() => [...processesWith(seconds), ...processesWith(folder), ...readdirSync(folder)]).toEqual([])
  })
})
