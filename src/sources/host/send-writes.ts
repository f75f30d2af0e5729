import type { Context } from '../../context.ts'
import { type ThreadId, threadParts } from '../../domain/ids.ts'
import { messageOf } from '../../domain/problem.ts'
import type { Write, WriteContent, WriteResult } from '../../domain/write.ts'
import { backoff } from '../../support/backoff.ts'
import { RetryLater, WriteRejected } from '../contract.ts'
import { problemKey } from './source-host.ts'
import type { Sources } from './sources.ts'

/** One or two failed attempts are weather, and not worth a person's attention. */
const ATTEMPTS_BEFORE_SHOWN = 3

/** Sends a Thread's outbox in order. A write that fails in passing keeps its place and is never given up. */
export async function sendWrites(
  context: Context,
  sources: Sources,
  threadId: ThreadId,
  signal: AbortSignal,
): Promise<void> {
  const { engine } = context
  const { source, key: thread } = threadParts(threadId)
  while (!signal.aborted) {
    const write = await engine.beginWrite(threadId)
    if (!write) return
    const content: WriteContent = JSON.parse(context.secrets.mask(JSON.stringify(write.content)))
    const { id: key, createdAt, channel, attempts, cutShort } = write
    let result: WriteResult
    try {
      result = await sources
        .require(source)
        .write({ key, thread, address: channel.address, content, doubtful: attempts > 1, cutShort, createdAt, signal })
    } catch (error) {
      if (signal.aborted) return
      await noteFailure(context, source, write, error)
      continue
    }
    await engine.writeSent(write.id, result)
    context.problems.clear(problemKey(source, 'outbox'))
  }
}

async function noteFailure(
  { engine, problems, secrets, log }: Context,
  source: string,
  write: Write,
  error: unknown,
): Promise<void> {
  const message = secrets.mask(messageOf(error))
  log.warn({ write: write.id, thread: write.channel.threadId, attempts: write.attempts }, `A write failed: ${message}`)
  if (error instanceof WriteRejected) return engine.writeRejected(write.id, message)
  if (write.attempts >= ATTEMPTS_BEFORE_SHOWN) {
    problems.raiseError(
      problemKey(source, 'outbox'),
      `${source} is not taking writes`,
      error,
      'They are kept and tried again; `dsh-superagent doctor` checks the Source',
    )
  }
  await engine.writeDelayed(
    write.id,
    message,
    error instanceof RetryLater ? error.afterMs : backoff(write.attempts, 500, 120_000),
  )
}
