import { existsSync } from 'node:fs'
import { appendFile, chmod, mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Document, isMap, isScalar, visit } from 'yaml'
import { envFileOf } from '../../config/config-file.ts'
import { askYesNo } from './dialogue.ts'
import type { Draft } from './draft.ts'
import { askGit } from '../git.ts'

const HEADING = [
  'dsh-superagent. Changes take effect while it runs; `dsh-superagent policy check` validates them.',
  'Secrets are only named here. Their values come from the environment, or from .env beside this file.',
  '`dsh-superagent schema` prints every setting.',
]

/** By the path of the key that each stands above. */
const COMMENTS: Record<string, string> = {
  model: 'Any OpenAI-compatible endpoint that can stream tool calls.',
  'model.orchestrator': 'Decides what is work. A cheaper model will do.',
  executor: 'Add `prepare: npm ci`, or the like, to have it run once in each new checkout.',
  sources: 'Where requests come from.',
  'sources.github': 'Polled, so no public address is needed. `receive: [issues, ci]` also lets the rules see those.',
  'sources.github.handle': 'The word that addresses the agent.',
  'sources.feishu.repository': 'The Source whose repository is worked on.',
  'sources.feishu.chats': '`mentions`, or `all` to let the rules see every message.',
  'sources.local': 'For `dsh-superagent ask` and the panel.',
  policy: 'Who may ask for work, and what the agent takes on unasked.',
  'policy.mode': '`observe` only records what the rules would accept; `auto` accepts it.',
  'policy.rules': 'Such as [{ id: typos, instruction: Fix a reported typo in existing text. }]',
  'policy.sources.github.sync': 'Everyone who can push to the repository.',
  'policy.sources.feishu': "People's ids. `sync: { chat: oc_… }` allows a whole group.",
}

function configText({ model, sources, lists }: Draft): string {
  const document = new Document({
    model,
    executor: { maxWorkers: 4 },
    sources,
    policy: { mode: 'observe', rules: [], sources: lists },
  })
  document.commentBefore = HEADING.map((line) => ` ${line}`).join('\n')
  visit(document, { Seq: (_, list) => void (list.flow = true) })
  const annotate = (node: unknown, prefix: string) => {
    for (const [index, { key, value }] of (isMap(node) ? node.items : []).entries()) {
      if (!isScalar(key)) continue
      const path = `${prefix}${String(key.value)}`
      if (COMMENTS[path]) key.commentBefore = ` ${COMMENTS[path]}`
      key.spaceBefore = prefix === '' && index > 0
      annotate(value, `${path}.`)
    }
  }
  annotate(document.contents, '')
  return document.toString({ flowCollectionPadding: false })
}

/** Answers with the files that it wrote. */
export async function writeDraft(draft: Draft): Promise<string[]> {
  const folder = dirname(draft.file)
  const envFile = envFileOf(draft.file)
  const hasSecrets = Object.keys(draft.secrets).length > 0
  await mkdir(folder, { recursive: true })
  const ignore = hasSecrets && (await wouldBeCommitted(folder)) && (await askYesNo('Add .env to .gitignore?'))
  if (ignore) await appendFile(join(folder, '.gitignore'), '\n/.env\n')
  if (hasSecrets) await saveSecrets(envFile, draft.secrets)
  await writeFile(draft.file, configText(draft))
  return hasSecrets ? [draft.file, envFile] : [draft.file]
}

async function wouldBeCommitted(folder: string): Promise<boolean> {
  const inRepository = (await askGit(folder, 'rev-parse', '--is-inside-work-tree')) === 'true'
  return inRepository && (await askGit(folder, 'check-ignore', '.env')) === undefined
}

/** Keeps the file's other lines. */
async function saveSecrets(file: string, secrets: Record<string, string>): Promise<void> {
  const before = existsSync(file)
    ? new TextDecoder()
        .decode(await readFile(file))
        .trimEnd()
        .split('\n')
    : []
  const kept = before.filter((line) => !Object.hasOwn(secrets, /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1] ?? ''))
  const added = Object.entries(secrets).map(([name, value]) => `${name}='${value}'`)
  if (existsSync(file)) await chmod(file, 0o600)
  await writeFile(file, [...kept, ...added, ''].join('\n'), { mode: 0o600 })
}
