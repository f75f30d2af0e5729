import { workerPrompt } from '../../executor/prompt.ts'
import { orchestratorBriefing } from '../../orchestrator/briefing.ts'
import { openConfig, type Options } from '../options.ts'
import { bold, present } from '../terminal/text.ts'

type Role = 'worker' | 'orchestrator'

/** With a role, the output is that prompt and nothing else. `--json` adds the Main Session's tools. */
export default async function prompts(role: Role | undefined, options: Options): Promise<void> {
  const { config } = await openConfig(options)
  const all = { worker: { system: workerPrompt(config) }, orchestrator: orchestratorBriefing(config) }
  if (role) present(options, all[role], ({ system }) => [system])
  else
    present(options, all, () =>
      Object.entries(all).flatMap(([name, { system }]) => [bold(`===== ${name} =====`), system, '']),
    )
}
