import { dirname, isAbsolute, relative } from 'node:path'
import { OPERATOR } from '../../config/parse.ts'
import { Fault } from '../../domain/problem.ts'
import { repositoryOf } from '../../sources/inbox/repository.ts'
import { askText, askUntilWorking } from './dialogue.ts'
import type { Draft } from './draft.ts'
import { askGit } from './git.ts'

export async function askForLocal(draft: Draft): Promise<void> {
  const here = await askGit('.', 'rev-parse', '--show-toplevel')
  const urlOf = (answer: string) => repositoryOf(answer, process.cwd()).url
  const answer = await askUntilWorking(
    'Reading the repository',
    (last?: string) => askText('The git repository for `ask` to work on: a path or URL', last ?? here),
    async (given) => {
      const head = await askGit('.', 'ls-remote', '--', urlOf(given), 'HEAD')
      if (head === undefined)
        throw new Fault('git cannot read a repository there', 'Give its top folder, or a URL that you can clone')
      if (head === '') throw new Fault('That repository has no commit yet', 'Make a first commit')
      return 'Work is pushed there as a branch. Your working tree is never touched'
    },
  )
  const url = urlOf(answer)
  draft.sources.local = { kind: 'inbox', repository: isAbsolute(url) ? relative(dirname(draft.file), url) || '.' : url }
  draft.lists.local = { allowed: [OPERATOR] }
}
