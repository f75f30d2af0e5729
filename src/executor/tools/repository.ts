import { z } from 'zod'
import type { RepositoryRef } from '../../domain/trigger.ts'
import { fence, paragraphs, prompt } from '../../support/prompts.ts'
import { syncDirectory } from '../directory/checkout.ts'
import { baseRef } from '../environment.ts'
import { publish } from '../publish/publish.ts'
import { defineTool, type Tool } from './tool.ts'

export function repositoryTools(repository: RepositoryRef): Tool[] {
  return [
    defineTool({
      name: 'publish',
      description:
        "Pushes the commits at HEAD to the Ticket's branch, and opens or updates its pull request where the repository has them. Commit first.",
      input: z.object({
        title: z.string().trim().min(1).max(250).describe("The pull request's title"),
        body: z
          .string()
          .max(60_000)
          .describe('Markdown: what changed and why, and how it was tested. It replaces the earlier text'),
        draft: z.boolean().default(false),
        base: z
          .string()
          .min(1)
          .max(250)
          .optional()
          .describe('The branch to merge into. Leave it out unless you were asked for one'),
      }),
      run: (text, call) => publish(call, repository, { ...text, base: text.base?.replace(/^origin\//, '') }),
    }),
    defineTool({
      name: 'sync',
      description: 'Fetches the newest upstream commits into `origin/*`. Your branch and files stay as they are.',
      input: z.object({}),
      async run(_, { host, directory, signal }) {
        const { defaultBranch, warnings } = await syncDirectory(host, directory, repository, signal)
        const base = baseRef(defaultBranch)
        const result = base
          ? prompt('worker/results#synced', { base, commit: defaultBranch.commit ?? '' })
          : prompt('worker/turn#empty')
        return paragraphs(result, ...warnings.map((each) => fence(each)))
      },
    }),
  ]
}
