import type { Config } from '../config/schema.ts'
import type { Check } from '../domain/problem.ts'
import { setup } from '../setup/setup.ts'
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
  return (await confirm({ message: question, output: process.stderr })) === true
}

/** Runs the set-up, asking where there is a terminal and saying what it installs. */
export async function installMissing({ yes, ...options }: Installing): Promise<Check[]> {
  using progress = new Progress()
  return await setup({
    ...options,
    progress(line) {
      // A line that turns would draw over sudo's question.
      if (line.includes('sudo')) inform(line)
      else progress.show(line)
    },
    async confirm(question) {
      progress.clear()
      return yes === true || agreed(question)
    },
  })
}
