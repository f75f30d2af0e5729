import type { Context } from '../context.ts'
import type { Sources } from '../sources/host/sources.ts'
import type { Mirrors } from './git/mirrors.ts'
import type { Sandbox } from './sandbox/sandbox.ts'
import type { WorkerPort } from './worker-port.ts'

/** What the parts of the Executor share, on the trusted side of the sandbox. */
export interface Host extends Context {
  readonly sources: Sources
  /** The state folder with its links resolved, as the sandbox needs it. */
  readonly stateDir: string
  readonly mirrors: Mirrors
  readonly port: WorkerPort
  /** The one for the configuration in force. */
  readonly sandbox: () => Promise<Sandbox>
  /** Aborts when the service stops. */
  readonly stopping: AbortSignal
}
