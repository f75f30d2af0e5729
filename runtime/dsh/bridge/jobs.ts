import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import type { JobId, JobOutcome } from '@deepseek-ai/dsh-jobs'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import type { ShellProcess } from '@deepseek-ai/dsh-shell'
import type {} from '@deepseek-ai/dsh-tools'
import type { Steering } from './steering.ts'
import { finishes } from './waiting.ts'

/** How long a turn stays open, with the model silent, for a command whose result it was waiting for. */
const HOLD_MS = 30 * 60_000

export function newOutput(running: ShellProcess): string {
  const { delta, lossy, stdoutSpillPath, stderrSpillPath } = running.readOutput()
  const paths = [stdoutSpillPath, stderrSpillPath].filter(Boolean).join(', ')
  return lossy ? `${delta}\n[output truncated; full output: ${paths || '(unavailable)'}]` : delta
}

function outcomeOf({ status, exitCode }: ShellProcess): JobOutcome {
  return status === 'killed' ? { status } : { status: 'completed', detail: `exit code: ${exitCode}` }
}

/** A Session's background jobs. None outlives its turn, since a waiting Ticket has no process. */
export class BackgroundJobs {
  readonly #ctx: Context
  readonly #steering: Steering
  readonly #awaited = new Set<JobId>()
  readonly #warned = new Set<JobId>()

  constructor(ctx: Context, steering: Steering) {
    this.#ctx = ctx
    this.#steering = steering
  }

  start(owner: Agent | undefined, label: string, start: () => ShellProcess): JobId {
    const run = () => {
      const running = start()
      return {
        cancel: () => void running.kill(),
        done: running.done.then(() => outcomeOf(running)),
        readOutput: () => newOutput(running),
      }
    }
    return this.#ctx.jobs.start({ kind: 'bash', label, owner, run })
  }

  /** Takes over a command that the model was waiting for. */
  adopt(owner: Agent | undefined, label: string, running: ShellProcess): JobId {
    const id = this.start(owner, label, () => running)
    this.#awaited.add(id)
    return id
  }

  attach(scope: Context): void {
    scope.on('agent/turn-stopping', ({ agent, signal }) => this.#beforeTurnEnds(agent, signal))
    scope.on('tools/execute', async (exec, next) => {
      if (exec.name !== 'job_output') return next()
      const { signal } = exec
      const { overdue } = this.#steering
      exec.signal = AbortSignal.any([signal, overdue])
      const result = await next().finally(() => (exec.signal = signal))
      if (!result.isError || !overdue.aborted) return result
      return { ...result, content: [{ type: 'text', text: 'A message for you ended the wait. The job goes on.' }] }
    })
  }

  endAll(agent: Agent): void {
    for (const id of this.#running(agent)) this.#ctx.jobs.kill(id, agent)
  }

  #running(agent: Agent): JobId[] {
    return this.#ctx.jobs.list(agent).flatMap(({ id, status }) => (status === 'running' ? [id] : []))
  }

  async #beforeTurnEnds(agent: Agent, signal: AbortSignal): Promise<void> {
    const unwarned = () => this.#running(agent).filter((id) => !this.#warned.has(id))
    if (unwarned().some((id) => this.#awaited.has(id))) {
      const { promise: jobEnded, resolve } = Promise.withResolvers<unknown>()
      const unlisten = this.#ctx.jobs.onJobDone(resolve)
      await finishes(jobEnded, HOLD_MS, [signal, this.#steering.overdue])
      unlisten()
    }
    const left = unwarned()
    if (signal.aborted || agent.inbox.hasPending || left.length === 0) return
    for (const id of left) this.#warned.add(id)
    const text =
      `Still running: ${left.join(', ')}. Background jobs are killed when your turn ends. ` +
      'If you need a result, wait for it with job_output; otherwise end your turn.'
    agent.inject(createUserMessage({ content: [{ type: 'text', text }], source: { kind: 'plugin', plugin: 'bridge' } }))
  }
}
