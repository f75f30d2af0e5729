import { messageOf } from '../../domain/problem.ts'
import { pause } from '../../support/backoff.ts'
import type { Source, SourceHost, SourceKind } from '../contract.ts'

const RESTART_MS = 20

export interface Instance {
  source: Source
  /** Resolves once `run` has returned. */
  stop(): Promise<void>
}

/** Starts an instance as the service does: a `run` that throws is shown, under the topic `run`, and run again. */
export function startInstance<Options>(kind: SourceKind<Options>, options: unknown, host: SourceHost): Instance {
  const source = kind.create(kind.options.parse(options), host)
  const stopping = new AbortController()
  const { signal } = stopping
  const keepRunning = async () => {
    while (!signal.aborted) {
      try {
        return await source.run?.(signal)
      } catch (error) {
        if (!signal.aborted) host.unhealthy('run', messageOf(error), 'It is run again')
        await pause(RESTART_MS, signal)
      }
    }
  }
  const running = keepRunning()
  return {
    source,
    async stop() {
      stopping.abort()
      await running
    },
  }
}
