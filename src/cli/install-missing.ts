import type { Config } from '../config/schema.ts'
import type { Check } from '../domain/problem.ts'
import { setup } from '../setup/setup.ts'
import { EXIT, Exit } from './exit.ts'
import { stopSignal } from './signals.ts'
import { Progress } from './terminal/progress.ts'
import { inform } from './terminal/text.ts'

export interface Installing {
  config?: Config
  yes?: boolean
  trySandbox?: boolean
}

/** With nobody to ask, only root goes ahead: for anyone else sudo might wait for a password for ever. */
async function agreed(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return process.getuid?.() === 0
  const { confirm } = await import('@clack/prompts')
  return (await confirm({ message: question, output: process.stderr, signal: stopSignal() })) === true
}

/** Runs the set-up, asking where there is a terminal and saying what it installs. A signal ends it between two steps. */
export async function installMissing({ yes, ...options }: Installing): Promise<Check[]> {
  using progress = new Progress()
  const stopping = stopSignal()
  const sayWhy = () => progress.note('Stopping after this step. A second signal ends it at once')
  stopping.addEventListener('abort', sayWhy)
  const checks = await setup({
    ...options,
    progress(line) {
      // A line that turns would draw over sudo's question.
      if (line.includes('sudo')) inform(line)
      else progress.show(line)
    },
    async confirm(question) {
      progress.clear()
      return !stopping.aborted && (yes === true || agreed(question))
    },
  })
  stopping.removeEventListener('abort', sayWhy)
  if (stopping.aborted) throw new Exit(EXIT.interrupted, 'Interrupted', 'Run it again: what was installed is kept')
  return checks
}
