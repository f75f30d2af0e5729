import type { Config } from '../config/schema.ts'
import { createSandbox, type Sandbox } from '../executor/sandbox/sandbox.ts'
import { EXIT, Exit } from './exit.ts'
import { stopSignal } from './signals.ts'
import { Progress } from './terminal/progress.ts'

/** For work on workers' files, which needs no network and no secret. Ctrl-C ends it at its next step, to clean up. */
export async function withSandbox<Result>(
  config: Config,
  work: (sandbox: Sandbox, progress: (doing: string) => void) => Promise<Result>,
): Promise<Result> {
  const stopping = stopSignal()
  const sandbox = createSandbox({ config })
  await using cleanUp = new AsyncDisposableStack()
  cleanUp.defer(() => sandbox.close())
  using progress = new Progress()
  return await work(sandbox, (doing) => {
    if (stopping.aborted) throw new Exit(EXIT.interrupted, 'Interrupted. Nothing was changed', 'Run it again')
    progress.show(doing)
  })
}
