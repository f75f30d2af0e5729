import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { promisify } from 'node:util'
import { pause } from '../../support/backoff.ts'
import type { Running } from './job.ts'

/** Descriptor 3 closes when the service dies, however it dies. */
const watchdog = (warning: string) => `(trap '' TERM; read -r _ <&3; ${warning} kill -KILL 0) >/dev/null 2>&1 &
exec sh -c "$1" 3<&-`
/**
 * Lets an agent end its detached children. A namespace gets none: while it is being set up its first process ignores
 * TERM, and would use the time to leave the group.
 */
const WARNING = 'kill -TERM 0; sleep 1;'
const LAST_OUTPUT_MS = 1000

export function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL')
  } catch {
    // It is gone already, or leads no group.
  }
}

async function descendantsOf(root: number): Promise<number[]> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=']).catch(() => ({ stdout: '' }))
  const rows = [...stdout.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => ({ pid: Number(pid), parent }))
  const children = Map.groupBy(rows, (row) => Number(row.parent))
  const found = new Set([root])
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child.pid)
  return [...found]
}

export interface Launch {
  shellLine: string
  env: Record<string, string>
  /** It runs in a process namespace, which the kernel empties when its first process dies. */
  namespaced: boolean
}

/** Starts a command whose descendants end with it, and with the service. */
export async function launchTree({ shellLine, env, namespaced }: Launch): Promise<Running> {
  const child = spawn('/bin/sh', ['-c', watchdog(namespaced ? '' : WARNING), 'sh', shellLine], {
    // In a job's directory, a relative entry of PATH would find the job's programs before the sandbox is up.
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  })
  await once(child, 'spawn')
  const pid = child.pid as number
  // A write to a dead process fails; `exited` is what tells of that.
  child.stdin.on('error', () => {})

  const drained = new AbortController()
  child.once('close', () => drained.abort())
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? 'SIGKILL']))
  }).then(async (code) => {
    killGroup(pid)
    await pause(LAST_OUTPUT_MS, drained.signal)
    for (const stream of child.stdio) stream?.destroy()
    return code
  })

  async function kill(): Promise<void> {
    if (child.exitCode === null && child.signalCode === null) {
      for (const each of namespaced ? [pid] : await descendantsOf(pid)) killGroup(each)
    }
    await exited
  }

  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited, kill }
}
