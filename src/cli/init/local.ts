import { dirname, isAbsolute, relative } from 'node:path'
import { OPERATOR } from '../../config/parse.ts'
import { repositoryOf } from '../../sources/inbox/repository.ts'
import { askGit, tryRepository } from '../git.ts'
import { askText, askUntilWorking } from './dialogue.ts'
import type { Draft } from './draft.ts'

export async function askForLocal(draft: Draft): Promise<void> {
  const here = await askGit('.', 'rev-parse', '--show-toplevel')
  const urlOf = (answer: string) => repositoryOf(answer, process.cwd()).url
  const answer = await askUntilWorking(
    'Reading the repository',
    (last?: string) => askText('The git repository for `ask` to work on: a path or URL', last ?? here),
    async (given) => {
      await tryRepository(urlOf(given))
      return 'Work is pushed there as a branch. Your working tree is never touched'
    },
  )
  const url = urlOf(answer)
  draft.sources.local = { kind: 'inbox', repository: isAbsolute(url) ? relative(dirname(draft.file), url) || '.' : url }
  draft.lists.local = { allowed: [OPERATOR] }
}
