import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startBroker } from '../../src/executor/sandbox/broker/client.ts'
import { BROKER_FILE } from '../../src/executor/sandbox/broker/main.ts'
import { killGroup } from '../../src/executor/sandbox/process-tree.ts'
import { plant, processesWith, temporaryFolder } from './rig.ts'

const THROW_ON_REQUEST = `process.on('SIGUSR2', () => { throw new Error('Unforeseen') })`
const KEEP_FOLDER = `require('node:fs').rmSync = () => { throw new Error('ENOTEMPTY') }`

const settingsIn = (folder: string) => ({
  cacheFolder: join(folder, 'cache'),
  cacheBytes: 0,
  registries: [],
  credentials: [],
  caFiles: [],
  allowUnixSockets: false,
})
const relaysIn = (folder: string) => processesWith(folder).filter((line) => line.startsWith('socat'))

const ENDINGS: [how: string, fault: string, end: (broker: ChildProcess) => void][] = [
  ['loses the service', '', (broker) => broker.disconnect()],
  ['is told to end', '', (broker) => broker.kill('SIGTERM')],
  ['throws', THROW_ON_REQUEST, (broker) => broker.kill('SIGUSR2')],
  ['cannot remove its folder', KEEP_FOLDER, (broker) => broker.disconnect()],
]

// Without its client, which would end the relay for it.
test.for(ENDINGS)('the relay ends with a broker that %s', async ([, fault, end]) => {
  const folder = temporaryFolder()
  const broker = fork(BROKER_FILE, {
    cwd: folder,
    env: { PATH: process.env.PATH, TMPDIR: folder },
    execArgv: ['--require', plant(join(temporaryFolder(), 'fault.cjs'), fault)],
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  onTestFinished(() => killGroup(broker.pid))
  broker.send({ kind: 'start', settings: { ...settingsIn(folder), folder }, serial: 0 })
  expect((await once(broker, 'message'))[0]).toEqual({ serial: 0 })
  expect(relaysIn(folder)).not.toEqual([])

  end(broker)

  await expect.poll(() => relaysIn(folder)).toEqual([])
  // The library ends the relay too when it gets the time, so this shows whose doing it was.
  await expect.poll(() => broker.signalCode).toBe('SIGKILL')
})

test('the relay ends with a broker that is killed outright', async () => {
  const broker = await startBroker(settingsIn(temporaryFolder()), { PATH: process.env.PATH })
  onTestFinished(() => broker.close())
  const folder = dirname(broker.scratch)
  expect(relaysIn(folder)).not.toEqual([])
  await broker.close()
  await expect.poll(() => relaysIn(folder)).toEqual([])
})
