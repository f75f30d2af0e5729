import { spawn } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { tailOf } from '../outcome.ts'
import { killGroup } from '../process-tree.ts'
import { BROKER_FILE } from './main.ts'
import type {
  BrokerAnswer,
  BrokerRequest,
  BrokerSettings,
  Confined,
  Confinement,
  Numbered,
  RefusedHost,
} from './protocol.ts'

export interface Broker {
  /** An empty folder that goes with the broker. */
  scratch: string
  confine(confinement: Confinement, onRefused?: (host: string) => void): Promise<Confined>
  release(id: string): void
  exited: Promise<void>
  close(): Promise<void>
}

export async function startBroker(settings: Omit<BrokerSettings, 'folder'>, env: NodeJS.ProcessEnv): Promise<Broker> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dsa-')))
  const child = spawn(process.execPath, [BROKER_FILE], {
    cwd: folder,
    env: { ...env, TMPDIR: folder, NODE_USE_ENV_PROXY: '1' },
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  const stderr = child.stderr ? tailOf(child.stderr, 2000) : () => ''
  const waiting = new Map<number, (answer: BrokerAnswer) => void>()
  const listeners = new Map<string, (host: string) => void>()
  let serials = 0

  child.on('message', (message: Numbered<BrokerAnswer> | RefusedHost) =>
    'serial' in message ? waiting.get(message.serial)?.(message) : listeners.get(message.id)?.(message.host),
  )
  const exited = new Promise<unknown>((resolve) => child.once('exit', resolve).once('error', resolve)).then(() => {
    if (child.pid) killGroup(child.pid)
    rmSync(folder, { recursive: true, force: true })
    for (const settle of waiting.values()) settle({ error: `its proxy ended. ${stderr()}` })
  })

  async function ask(request: BrokerRequest): Promise<BrokerAnswer> {
    const serial = serials++
    const answer = await new Promise<BrokerAnswer>((resolve) => {
      waiting.set(serial, resolve)
      child.send({ ...request, serial }, (error) => error && resolve({ error: error.message }))
    })
    waiting.delete(serial)
    if (answer.error !== undefined) throw new Error(answer.error)
    return answer
  }

  async function close(): Promise<void> {
    child.kill('SIGKILL')
    await exited
  }

  await ask({ kind: 'start', settings: { ...settings, folder } }).catch(async (error) => {
    await close()
    throw error
  })
  return {
    scratch: mkdtempSync(join(folder, 'scratch-')),
    async confine(confinement, onRefused) {
      const { confined } = await ask({ kind: 'confine', confinement })
      if (onRefused) listeners.set(confinement.id, onRefused)
      return confined as Confined
    },
    // A broker that is gone has nothing left to release.
    release: (id) =>
      void ask({ kind: 'release', id })
        .catch(() => {})
        .then(() => listeners.delete(id)),
    exited,
    close,
  }
}
