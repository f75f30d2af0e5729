import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { onTestFinished, vi } from 'vitest'
import { packageFile } from '../../src/support/package-files.ts'
import { apiClient } from './service.ts'

export interface CliOptions {
  cwd?: string
  env?: Record<string, string | undefined>
  /** In place of the checkout's source: an installed command, or `npm`. */
  command?: string[]
  /** Makes the command take its streams for a terminal, on which `child.stdin` presses keys. */
  terminal?: boolean
}

/** A developer's own keys and settings must not reach a test. */
const PRIVATE = /^(SUPERAGENT_(TOKEN|CONFIG)|DEEPSEEK_|GITHUB_TOKEN|FEISHU_|FORCE_COLOR)/

const AS_TERMINAL = `data:text/javascript,for (const stream of [process.stdin, process.stdout])
  Object.assign(stream, { isTTY: true, columns: 200, rows: 50, setRawMode() {} })`

/** The real command as a child process, by default with no terminal. It is killed when the test ends. */
export function spawnCli(args: string[], { cwd, env, command, terminal }: CliOptions = {}) {
  const [program, ...first] = command ?? [
    process.execPath,
    ...(terminal ? ['--import', AS_TERMINAL] : []),
    packageFile('src/cli/main.ts'),
  ]
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !PRIVATE.test(name)))
  const child = spawn(program, [...first, ...args], {
    cwd,
    env: { ...inherited, ...env },
  })
  if (!terminal) child.stdin.end()
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  const exited = once(child, 'exit')
  const finished = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }))
  /** Resolves once the process is gone. */
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal)
    await exited
  }
  onTestFinished(() => kill())

  /** The first match in either stream. Fails with all the output if the command ends without one. */
  async function waitFor(pattern: RegExp, timeout = 100_000): Promise<RegExpExecArray> {
    let over = false
    void finished.then(() => (over = true))
    const match = () => pattern.exec(output.stdout) ?? pattern.exec(output.stderr)
    await vi.waitUntil(() => match() ?? over, { timeout, interval: 10 }).catch(() => {})
    const found = match()
    if (!found) throw new Error(`No ${pattern} in:\n${output.stdout}\n${output.stderr}`)
    return found
  }
  return { child, output, finished, kill, waitFor }
}

/** Runs a command to its end: `{ code, stdout, stderr }`. */
export function runCli(args: string[], options?: CliOptions) {
  return spawnCli(args, options).finished
}

/** `start` as a child process, once it serves, with a client of its API. `kill()` is kill -9. */
export async function startCli(configFile: string, options: CliOptions & { port?: number } = {}) {
  const port = options.port === undefined ? [] : ['--port', String(options.port)]
  const running = spawnCli(['start', '--config', configFile, ...port], options)
  const [, url, printed] = await running.waitFor(/(http\S+?)\/#token=(\S+)\s/)
  const service = { url, token: options.env?.SUPERAGENT_TOKEN ?? decodeURIComponent(printed) }
  return { ...running, ...service, ...apiClient(service) }
}
