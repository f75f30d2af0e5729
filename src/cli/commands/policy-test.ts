import { tokens } from '../../domain/usage.ts'
import { type CaseResult, testPolicy } from '../../orchestrator/policy-test.ts'
import { packageFile } from '../../support/package-files.ts'
import { useProxy } from '../../support/proxy.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import { openConfig, type Options } from '../options.ts'
import { Progress } from '../terminal/progress.ts'
import { compact } from '../terminal/quantities.ts'
import { dim, green, indented, present, red, type Text } from '../terminal/text.ts'

export default async function runPolicyTest(named: string | undefined, options: Options): Promise<ExitCode> {
  const file = named ?? packageFile('examples/policy-cases.yaml')
  const { config, secrets } = await openConfig(options)
  useProxy()
  using progress = new Progress()
  const onProgress = progress.counting(`Asking ${config.model.orchestrator}`)
  const test = await testPolicy(file, { config, secrets }, { onProgress })
  progress.clear()
  present(options, test, ({ misses, passed, total, model, usage }) => [
    ...misses.flatMap((miss) => missLines(file, miss)),
    [
      (misses.length === 0 ? green : red)(`${passed} of ${total} as labelled`),
      dim(` (${model}, ${compact(tokens(usage))} tokens)`),
    ],
  ])
  return test.misses.length === 0 ? EXIT.ok : EXIT.failed
}

function missLines(file: string, { name, line, expected, got, basis, reason }: CaseResult): Text[] {
  return [
    [red('✗ '), name, dim(`  ${file}:${line}`)],
    indented(`Expected ${expected}, but the ${basis === 'gate' ? 'Gate' : 'model'} gave ${got}: ${reason}`),
  ]
}
