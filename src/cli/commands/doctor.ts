import { existsSync } from 'node:fs'
import type { ConfigFile } from '../../config/config-file.ts'
import type { Check } from '../../domain/problem.ts'
import { check } from '../../setup/check.ts'
import { checkRuntime } from '../../setup/setup.ts'
import { checkSourceOptions } from '../../sources/host/kinds.ts'
import { useProxy } from '../../support/proxy.ts'
import { checkMachine } from '../doctor/machine.ts'
import { checkSources } from '../doctor/sources.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import { openConfig, type Options } from '../options.ts'
import { checkLines } from '../terminal/findings.ts'
import { withProgress } from '../terminal/progress.ts'
import { counted } from '../terminal/quantities.ts'
import { green, present, red } from '../terminal/text.ts'

export default async function doctor(options: Options): Promise<ExitCode> {
  let configFile: ConfigFile | undefined
  const checks = [
    await check('Configuration', async () => {
      configFile = await openConfig(options, checkSourceOptions)
      const { file } = configFile.config
      return existsSync(file) ? file : `there is no ${file}, so the defaults are in force`
    }),
  ]
  if (configFile) checks.push(...(await liveChecks(configFile)))
  const failed = checks.filter(({ ok }) => !ok).length
  present(options, checks, () => [
    ...checkLines(checks),
    '',
    failed === 0 ? green('All is well') : red(`${counted(failed, 'check')} failed`),
  ])
  return failed === 0 ? EXIT.ok : EXIT.failed
}

async function liveChecks(configFile: ConfigFile): Promise<Check[]> {
  const { config, secrets } = configFile
  useProxy()
  const groups = await withProgress('Trying the sandbox, the agent, the model and each Source', () =>
    Promise.all([checkMachine(configFile), checkRuntime(config, secrets), checkSources(configFile)]),
  )
  return groups.flat().map((each) => (each.detail ? { ...each, detail: secrets.mask(each.detail) } : each))
}
