import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync, readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { until } from './measure.ts'

const LONGEST_WAIT_MS = 120_000
const TICK_MS = 10
const QUIET_MS = 200
/** In the command line of DeepSeek Harness. */
export const AGENT = /bridge-\w+\/main/

export type Child = ReturnType<typeof startNode>

/** A Node process that the kernel ends with its parent. */
export function startNode(args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', process.execPath, ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const { pid, stdout, stderr } = child
  if (!pid) throw new Error(`Node did not start with ${args.join(' ')}`)
  let errors = ''
  stderr.on('data', (text) => (errors = `${errors}${text}`.slice(-4000)))
  const lines = createInterface(stdout)
  const exited = once(child, 'exit')
  return {
    pid,
    /** The first group of the next line that matches. */
    printed(pattern: RegExp): Promise<string> {
      const { promise, resolve, reject } = Promise.withResolvers<string>()
      const fail = () => reject(new Error(`${args.join(' ')} printed no ${pattern}\n${errors}`))
      const read = (line: string) => {
        const found = pattern.exec(line)?.[1]
        if (found !== undefined) resolve(found)
      }
      const timer = setTimeout(fail, LONGEST_WAIT_MS).unref()
      lines.on('line', read).on('close', fail)
      return promise.finally(() => (clearTimeout(timer), lines.off('line', read).off('close', fail)))
    },
    async [Symbol.asyncDispose]() {
      child.kill()
      await exited
    },
  }
}

/** A process may end while it is being read. */
function procFile(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}

export function residentMb(pid: number): number {
  return Number(/VmRSS:\s+(\d+)/.exec(procFile(`/proc/${pid}/status`))?.[1] ?? 0) / 1024
}

export function cpuMs(pid: number): number {
  const [user = 0, system = 0] = procFile(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ').slice(11, 13) ?? []
  return (Number(user) + Number(system)) * TICK_MS
}

export function descendants(pid: number): number[] {
  const parents = globSync('/proc/[0-9]*/stat').map((path) => ({
    pid: Number(path.split('/')[2]),
    parent: Number(procFile(path).split(') ').at(-1)?.split(' ')[1]),
  }))
  const under = (one: number): number[] =>
    parents.filter(({ parent }) => parent === one).flatMap((child) => [child.pid, ...under(child.pid)])
  return under(pid)
}

export function processesBelow(pid: number, command: RegExp): number[] {
  return descendants(pid).filter((each) => command.test(procFile(`/proc/${each}/cmdline`)))
}

/** Waits until a process and all below it have next to nothing to do. */
export async function quiet(pid: number): Promise<void> {
  let before = Number.NaN
  const unchanged = () => {
    const used = [pid, ...descendants(pid)].reduce((sum, each) => sum + cpuMs(each), 0)
    const change = Math.abs(used - before)
    before = used
    return change <= TICK_MS
  }
  await until('the service is idle', unchanged, QUIET_MS)
}
