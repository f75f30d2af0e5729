import { type Document, isMap, isNode, isScalar, isSeq } from 'yaml'
import type { z } from 'zod'
import { Fault } from '../domain/problem.ts'

export interface ConfigIssue {
  path: PropertyKey[]
  message: string
}

/** Each line of the message names the file, line and key, and what to write there. */
export class ConfigError extends Fault {
  constructor(file: string, lines: string[]) {
    super(lines.join('\n'), `Correct ${file}`)
  }
}

/** Parses with messages that say what to write. `path` is where the value stands in the file. */
export function parseSettings<Output>(
  schema: z.ZodType<Output>,
  value: unknown,
  path: PropertyKey[] = [],
): { data: Output } | { issues: ConfigIssue[] } {
  const result = schema.safeParse(value, { error: wording })
  if (result.success) return { data: result.data }
  return { issues: result.error.issues.flatMap((issue) => flatten(issue, path)) }
}

const TYPE_WORDS: Record<string, string> = {
  array: 'a list, such as [one, two]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'keys and values, indented below it',
  record: 'keys and values, indented below it',
  string: 'text',
}

const wording: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return `${issue.input === undefined ? 'Missing' : 'Wrong kind of value'}. Write ${TYPE_WORDS[issue.expected] ?? issue.expected}`
    case 'invalid_value':
      return `Write one of: ${issue.values.join(', ')}`
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {})
      return `Unknown key. Remove it${known.length > 0 ? `, or write one of: ${known.join(', ')}` : ''}`
    }
    default:
      return undefined
  }
}

function flatten(issue: z.core.$ZodIssue, prefix: PropertyKey[]): ConfigIssue[] {
  const path = [...prefix, ...issue.path]
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => ({ path: [...path, key], message: issue.message }))
    case 'invalid_key':
      return issue.issues.map(({ message }) => ({ path, message }))
    case 'invalid_union': {
      // The form that failed deepest is the one that was meant.
      const forms = issue.errors.map((errors) => errors.flatMap((each) => flatten(each, path)))
      const meant = forms.find((issues) => issues.some((each) => each.path.length > path.length)) ?? forms[0]
      return meant ?? [{ path, message: issue.message }]
    }
    default:
      return [{ path, message: issue.message }]
  }
}

export function describeIssue({ path, message }: ConfigIssue): string {
  const key = path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .slice(1)
  return `${key || 'the file'}: ${message}`
}

/** Of the key itself, or for a missing one, of the nearest key above it. */
export function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents
  let offset = 0
  for (const part of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(part))
      : undefined
    node = isSeq(node) ? node.items[Number(part)] : pair?.value
    const marked = pair?.key ?? node
    if (!isNode(marked)) break
    offset = marked.range?.[0] ?? offset
  }
  return offset
}
