import type { Context } from '../context.ts'
import { MAX_EVAL_ATTEMPTS } from '../domain/decision.ts'
import type { ThreadId } from '../domain/ids.ts'
import { messageOf } from '../domain/problem.ts'
import { dayOf, tokens } from '../domain/usage.ts'
import type { Batch } from '../engine/evals.ts'
import { MODEL_PROBLEM } from '../model/failures.ts'
import { findEval } from '../store/queries/evals.ts'
import { usageOn } from '../store/queries/usage.ts'
import { assess } from './assess.ts'
import { type ReadRepositoryFile, storeArchive } from './lookups.ts'
import { ModelOutage } from './model.ts'
import { watchShown } from './shown.ts'
import { takeSnapshot } from './snapshot.ts'

export interface Orchestrator {
  /** Runs the Thread's next Eval, if it has one. An Eval cut off by `signal` uses up no attempt. */
  evaluate(threadId: ThreadId, signal: AbortSignal): Promise<void>
}

/** The Main Session. */
export function createOrchestrator(context: Context, readFile?: ReadRepositoryFile): Orchestrator {
  const { config, engine, log, problems, secrets, store } = context
  /** In a row. Starts above nothing, so that the first answer clears a Problem from before a restart. */
  let outages = 1

  async function evaluate(threadId: ThreadId, stopping: AbortSignal): Promise<void> {
    const batch = await engine.beginEval(threadId)
    if (!batch) return
    const { evalId } = batch
    const usage = { input: 0, cached: 0, output: 0 }
    using discarded = watchForDiscard(context, batch)
    const signal = AbortSignal.any([stopping, discarded.signal])
    try {
      await checkBudget(context, batch)
      const snapshot = await takeSnapshot(store.db, batch)
      const { archive, triggers, tickets } = watchShown(snapshot, storeArchive(store.db, batch, readFile))
      await assess(
        { config: config(), secrets },
        {
          snapshot,
          archive,
          async submit(answers) {
            const decided = await engine.decide(evalId, answers, {
              triggers,
              tickets: tickets.map(({ ticket }) => ticket),
            })
            return decided.status === 'objected' ? decided.objections : []
          },
          usage,
          signal,
        },
      )
      modelAnswered()
    } catch (error) {
      if (signal.aborted) return
      if (error instanceof ModelOutage) modelFailed(error)
      const cause = secrets.mask(messageOf(error))
      log.warn({ evalId, threadId, cause }, 'An Eval failed')
      await engine.failEval(evalId, cause)
    } finally {
      if (tokens(usage) > 0) await engine.recordEvalUsage(evalId, usage)
    }
  }

  /** An answer says nothing of a Problem that workers have with another model. */
  function modelAnswered(): void {
    const { worker, orchestrator } = config().model
    if (outages > 0 || worker === orchestrator) problems.clear(MODEL_PROBLEM)
    outages = 0
  }

  function modelFailed({ message, fix, passing }: ModelOutage): void {
    outages += 1
    if (!passing || outages >= MAX_EVAL_ATTEMPTS) problems.raise(MODEL_PROBLEM, message, fix)
  }

  return { evaluate }
}

/** Requests and stops are still heard when the budget is used up; only looking for work ends. */
async function checkBudget({ config, store }: Context, { candidates }: Batch): Promise<void> {
  if (candidates.some(({ admission }) => admission.strength === 'explicit')) return
  if (tokens(await usageOn(store.db, dayOf(Date.now()))) < config().limits.tokensPerDay) return
  throw new Error("The day's token budget (limits.tokensPerDay) is used up, so only explicit requests are assessed.")
}

/** A Policy change, a stop command or a recall discards an Eval, whose Thread would otherwise wait for the model. */
function watchForDiscard({ store, log }: Context, { evalId, threadId }: Batch): Disposable & { signal: AbortSignal } {
  const discarded = new AbortController()
  const look = () => {
    findEval(store.db, evalId).then(
      (evaluation) => evaluation?.state === 'discarded' && discarded.abort(),
      (err) => log.warn({ err, evalId }, 'A running Eval could not be read'),
    )
  }
  const stopListening = store.onChange((change) => {
    if (change.type === 'status' || (change.type === 'thread' && change.id === threadId)) look()
  })
  look()
  return { signal: discarded.signal, [Symbol.dispose]: stopListening }
}
