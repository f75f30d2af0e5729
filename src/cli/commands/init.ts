import { existsSync } from 'node:fs'
import { intro, log, multiselect, outro } from '@clack/prompts'
import { useProxy } from '../../support/proxy.ts'
import { EXIT, Exit } from '../exit.ts'
import { answered, askYesNo } from '../init/dialogue.ts'
import { Draft } from '../init/draft.ts'
import { askForFeishu } from '../init/feishu.ts'
import { writeDraft } from '../init/files.ts'
import { askForGitHub } from '../init/github.ts'
import { askForLocal } from '../init/local.ts'
import { askForModel } from '../init/model.ts'
import { commandLine, configPath, type Options, refuseFolder } from '../options.ts'
import { inert } from '../terminal/text.ts'

export default async function init(options: Options): Promise<void> {
  const file = configPath(options)
  refuseFolder(file)
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new Exit(
      EXIT.usage,
      '`init` asks questions, and there is no terminal',
      `Run it in one, or write ${file} yourself`,
    )
  useProxy()
  intro('dsh-superagent init')
  if (existsSync(file) && !(await askYesNo(`${file} exists. Replace it?`, false))) return outro('Left as it is')

  const places = await answered(
    multiselect({
      message: 'Where will people ask for work?',
      initialValues: ['github'],
      options: [
        { value: 'github', label: 'GitHub', hint: 'issues and pull requests' },
        { value: 'feishu', label: 'Feishu or Lark' },
        { value: 'local', label: 'The command line and the panel', hint: 'on any git repository' },
      ],
    }),
  )
  const draft = new Draft(file)
  const toTry = []
  await askForModel(draft)
  if (places.includes('github')) toTry.push(await askForGitHub(draft))
  if (places.includes('local')) {
    await askForLocal(draft)
    toTry.push(`Run ${commandLine(options, 'ask', 'What does this repository do?')}`)
  }
  // Last, as its work is done in the repository of one of the others.
  if (places.includes('feishu')) toTry.push(await askForFeishu(draft))

  log.success(`Wrote ${(await writeDraft(draft)).join(' and ')}`)
  const steps = [`Run ${commandLine(options, 'start')}`, ...toTry]
  outro(inert(steps.map((step, index) => `${index + 1}. ${step}`).join('\n   ')))
}
