import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import type {} from '@deepseek-ai/dsh-shell-env'
import { defineTool } from '@deepseek-ai/dsh-tools'
import { type BackgroundJobs, newOutput } from './jobs.ts'
import type { Steering } from './steering.ts'
import { finishes } from './waiting.ts'

const DEFAULT_WAIT_MS = 2 * 60_000
const LONGEST_WAIT_MS = 30 * 60_000
/** One real pipe keeps the two streams in order, and lets scripts open /dev/stderr, which a socket does not. */
const THROUGH_PIPE = 'exec > >(cat) 2>&1; exec env -u SUPERAGENT_COMMAND bash -c "$SUPERAGENT_COMMAND"'

const DESCRIPTION = [
  'Execute a bash command (`bash -c`) and return its output.',
  'Each call runs in a fresh shell: pass `workdir` instead of relying on an earlier `cd`.',
  'A non-zero exit is reported as `[exit code: N]`; check for it.',
  'Long output is cut to its tail, and the path of the full output is given.',
  'A command that outlasts `timeoutMs`, or is running when a message arrives for you, is not killed:',
  'it goes on as a background job, which you read with `job_output` and stop with `job_kill`.',
  'Background jobs do not outlive your turn.',
].join(' ')

/** Harness's own tool holds the step until its command ends or is killed. This one can leave the command running. */
export function bashTool(ctx: Context, cwd: string, steering: Steering, jobs: BackgroundJobs) {
  return defineTool({
    name: 'bash',
    description: DESCRIPTION,
    parameters: {
      command: { type: 'string', required: true, description: 'The bash command to execute.' },
      description: { type: 'string', description: 'What the command does, in 5-10 words.' },
      timeoutMs: { type: 'number', description: 'How long to wait for it. Default: 2 minutes; at most 30.' },
      workdir: { type: 'string', description: 'Its working directory, by default the workspace.' },
      run_in_background: { type: 'boolean', description: 'Return a job id at once, as for a server.' },
    },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    async execute({ command, timeoutMs = DEFAULT_WAIT_MS, workdir = '.', run_in_background }, exec) {
      const request = {
        command: THROUGH_PIPE,
        env: { SUPERAGENT_COMMAND: command },
        workdir: resolve(cwd, workdir),
        dshEnv: ctx.shellEnv.collect(exec),
      }
      if (!existsSync(request.workdir)) throw new Error(`There is no directory ${request.workdir}`)
      const start = () => ctx.shell.start(ctx.shell.resolve(request))
      if (run_in_background) return `started background job ${jobs.start(exec.agent, command, start)}`

      const running = start()
      if (await finishes(running.done, Math.min(timeoutMs, LONGEST_WAIT_MS), [exec.signal, steering.overdue])) {
        const status = running.signal ? `[killed by signal: ${running.signal}]` : `[exit code: ${running.exitCode}]`
        const output = newOutput(running) || '(no output)'
        return running.exitCode === 0 ? output : `${output.trimEnd()}\n${status}`
      }
      try {
        exec.signal.throwIfAborted()
        const id = jobs.adopt(exec.agent, command, running)
        return `${newOutput(running)}\n[still running, now as background job ${id}; you will be told when it ends]`
      } catch (error) {
        running.kill()
        throw new Error(`The command was killed: ${(error as Error).message}`, { cause: error })
      }
    },
  })
}
