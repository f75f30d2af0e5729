import { LineCounter } from 'yaml'
import type { z } from 'zod'
import { messageOf } from '../domain/problem.ts'
import { dropEmptyKeys, readDocument } from './document.ts'
import { ConfigError, type ConfigIssue, describeIssue, offsetOf, parseSettings } from './issues.ts'

const MAX_CHARACTERS = 1_000_000

export interface YamlFile<Data> {
  data: Data
  lineOf: (path: PropertyKey[]) => number
  /** Throws if there are any, naming the line of each. */
  refuse: (issues: ConfigIssue[]) => void
}

/** Reads a file that people write. Throws a `ConfigError` that lists everything wrong. */
export function parseYamlFile<Data>(file: string, text: string, schema: z.ZodType<Data>): YamlFile<Data> {
  if (text.length > MAX_CHARACTERS) throw new ConfigError(file, [`${file}: Longer than ${MAX_CHARACTERS} characters`])
  if (/[\0\ufffd]/.test(text)) throw new ConfigError(file, [`${file}: Not UTF-8 text. Save it as UTF-8`])
  const lines = new LineCounter()
  const document = readDocument(text, lines)
  const [syntax] = document.errors
  if (syntax) {
    const hint = hintFor(syntax.message, text.slice(...syntax.pos))
    throw new ConfigError(file, [`${file}:${lines.linePos(syntax.pos[0]).line}: ${syntax.message}${hint}`])
  }
  const lineOf = (path: PropertyKey[]) => lines.linePos(offsetOf(document, path)).line
  const failure = (issues: ConfigIssue[]) =>
    new ConfigError(
      file,
      issues.map((issue) => `${file}:${lineOf(issue.path)}: ${describeIssue(issue)}`),
    )

  dropEmptyKeys(document)
  let value: unknown
  try {
    value = document.toJS() ?? {}
  } catch (error) {
    throw new ConfigError(file, [`${file}: ${messageOf(error)}`])
  }
  if (holdsItself(value)) throw new ConfigError(file, [`${file}: An alias stands inside what it names. Write it out`])
  const parsed = parseSettings(schema, value)
  if ('issues' in parsed) throw failure(parsed.issues)
  return {
    data: parsed.data,
    lineOf,
    refuse(issues) {
      if (issues.length > 0) throw failure(issues)
    },
  }
}

function holdsItself(value: unknown, around: unknown[] = []): boolean {
  if (typeof value !== 'object' || value === null) return false
  return around.includes(value) || Object.values(value).some((each) => holdsItself(each, [...around, value]))
}

function hintFor(message: string, passage: string): string {
  if (message.includes('call stack')) return '. It nests too deeply'
  if (passage.includes('\u00a0')) return '. It holds a no-break space: type an ordinary one'
  return /reserved character/.test(message) ? '. Put the value in quotes' : ''
}
