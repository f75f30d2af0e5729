import { EXIT, type ExitCode } from '../exit.ts'
import { installMissing } from '../install-missing.ts'
import { openConfig, type Options } from '../options.ts'
import { checkLines } from '../terminal/findings.ts'
import { present } from '../terminal/text.ts'

export default async function setup(options: Options & { yes?: boolean }): Promise<ExitCode> {
  const { config } = await openConfig(options)
  const checks = await installMissing({ config, yes: options.yes })
  present(options, checks, checkLines)
  return checks.every(({ ok }) => ok) ? EXIT.ok : EXIT.failed
}
