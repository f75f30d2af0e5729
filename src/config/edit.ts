import { existsSync } from 'node:fs'
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import { type Document, isMap, isScalar, isSeq, type YAMLMap } from 'yaml'
import { digest } from '../domain/ids.ts'
import { Fault, messageOf, Refusal } from '../domain/problem.ts'
import type { ConfigFile } from './config-file.ts'
import { readDocument } from './document.ts'
import { ConfigError } from './issues.ts'
import type { Config } from './schema.ts'

type Values = Record<string, unknown>

export interface Edit {
  policy?: Values
  prompts?: Values
  /** By Source, the keys to change, which the caller has found harmless. `null` removes one. */
  sources?: Record<string, Values>
}

export function revisionOf(configFile: ConfigFile): string {
  return digest(configFile.text)
}

/** The file as it would be after an edit, with its comments kept, and what it would mean. Changes nothing. */
export async function draftOf(configFile: ConfigFile, edit: Edit): Promise<{ text: string; config: Config }> {
  const before = configFile.config
  const document = readDocument(configFile.text)
  if (!isMap(document.contents)) document.contents = document.createNode({})
  const { policy = before.policy, prompts = before.prompts } = edit
  const sources = Object.fromEntries(
    Object.entries(before.sources).map(([name, entry]) => [name, withoutNulls({ ...entry, ...edit.sources?.[name] })]),
  )
  const parts = { policy: before.policy, prompts: before.prompts, sources: before.sources }
  updateMap(document, document.contents as YAMLMap, parts, { policy, prompts, sources })

  const text = written(document).replace(/\r?\n/g, configFile.text.includes('\r\n') ? '\r\n' : '\n')
  const config = await configFile.parse(text).catch((error) => {
    throw error instanceof ConfigError ? new Refusal('invalid', error.message) : error
  })
  // Through an anchor, text that was edited may also stand where a command or an address does.
  if (!isDeepStrictEqual(untouchedBy(edit, config), untouchedBy(edit, before))) throw sharedByAnchor()
  return { text, config }
}

const saving = new WeakMap<ConfigFile, Promise<unknown>>()

/** Answers once the edit is in force. Of two saves based on one revision, the second is refused. */
export function saveEdit(configFile: ConfigFile, revision: string, edit: Edit): Promise<void> {
  async function save(): Promise<void> {
    await requireRevision(configFile, revision)
    const { text } = await draftOf(configFile, edit)
    await requireRevision(configFile, revision)
    await replaceFile(configFile.config.file, text)
    await configFile.reload()
  }
  const saved = (saving.get(configFile) ?? Promise.resolve()).then(save, save)
  saving.set(configFile, saved)
  return saved
}

async function requireRevision(configFile: ConfigFile, revision: string): Promise<void> {
  await configFile.reload().catch((error) => {
    throw new Refusal('conflict', `The file was changed, and must be corrected first: ${messageOf(error)}`)
  })
  if (revision !== revisionOf(configFile)) {
    throw new Refusal('conflict', 'The file has changed since these settings were read. Read them again, then save')
  }
}

/** A link stays a link, and the file keeps its permissions. */
async function replaceFile(path: string, text: string): Promise<void> {
  const file = existsSync(path) ? await realpath(path) : path
  const draft = `${file}.${process.pid}.new`
  try {
    await writeFile(draft, text, { flush: true, mode: existsSync(file) ? (await stat(file)).mode : undefined })
    await rename(draft, file)
  } catch (error) {
    await rm(draft, { force: true })
    throw new Fault(
      `${file} cannot be written (${messageOf(error)})`,
      'Let the service write to its folder, or edit it by hand',
    )
  }
}

function written(document: Document): string {
  try {
    return document.toString({ lineWidth: 0, flowCollectionPadding: false })
  } catch {
    throw sharedByAnchor()
  }
}

function sharedByAnchor(): Refusal {
  return new Refusal('invalid', 'Another setting shares this one through a YAML anchor. Change it in the file')
}

function untouchedBy(edit: Edit, { policy: _, prompts: __, sources, ...rest }: Config) {
  const kept = (name: string, entry: Values) =>
    withoutNulls(Object.fromEntries(Object.entries(entry).filter(([key]) => !(key in (edit.sources?.[name] ?? {})))))
  return { ...rest, sources: Object.entries(sources).map(([name, entry]) => [name, kept(name, entry)]) }
}

function withoutNulls(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null && value !== undefined))
}

const isValues = (value: unknown): value is Values =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b) || isDeepStrictEqual(a, b)
/** A rule is known by its id, and any other item of a list by itself. */
const identityOf = (item: unknown) => (isValues(item) ? item.id : item)

/** `before` is what the node meant, defaults included, so a default that stays as it was is not written out. */
function updated(document: Document, node: unknown, before: unknown, after: unknown): unknown {
  if (same(before, after)) return node
  if (isMap(node) && isValues(before) && isValues(after) && !node.items.some(({ key }) => isMergeKey(key))) {
    return updateMap(document, node, before, after)
  }
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) {
    const unused = new Map(before.map((item, index) => [identityOf(item), { item, node: node.items[index] }]))
    if (node.items.length === 0) node.flow = !after.some(isValues)
    node.items = after.map((item) => {
      const old = unused.get(identityOf(item))
      unused.delete(identityOf(item))
      return old ? updated(document, old.node, old.item, item) : document.createNode(item)
    })
    return node
  }
  const fresh = document.createNode(after)
  if (!isScalar(node)) return fresh
  return Object.assign(fresh, { comment: node.comment, commentBefore: node.commentBefore })
}

function isMergeKey(key: unknown): boolean {
  return isScalar(key) && key.source === '<<'
}

function updateMap(document: Document, map: YAMLMap, before: Values, after: Values): YAMLMap {
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [old, value] = [before, after].map((values) => (Object.hasOwn(values, key) ? values[key] : undefined))
    if (same(old, value)) continue
    const pair = map.items.find((each) => String(each.key) === key)
    if (value === undefined) map.items = map.items.filter((each) => each !== pair)
    else if (pair) pair.value = updated(document, pair.value, old, value)
    else map.items.push(document.createPair(key, value))
  }
  return map
}
