import { readFile, stat } from 'node:fs/promises'
import { z } from 'zod'
import type { ConfigIssue } from '../config/issues.ts'
import { policySchema } from '../config/schema.ts'
import { parseYamlFile } from '../config/yaml-file.ts'
import { Fault, messageOf } from '../domain/problem.ts'

const MOST_BYTES = 1_000_000
const MOST_CASES = 1000

/** `reply` is an ignore with a reply, and `ignore` one without. */
const label = z.enum(['accept', 'attach', 'stop', 'stop-and-accept', 'reply', 'ignore'])
const text = z.string().min(1)
const texts = z.array(text)

const ticket = z.strictObject({
  title: text,
  scope: text.optional(),
  by: text.default('alice'),
  state: z.enum(['open', 'ended', 'stopped']).default('open'),
  pullRequest: text.optional(),
  report: text.optional(),
})

const example = z.strictObject({
  name: text,
  text,
  from: text.nullable().default('alice'),
  addressed: z.boolean().default(true),
  chat: z.boolean().default(false),
  subject: z.strictObject({ title: text, text: z.string().default('') }).optional(),
  repositories: texts.optional(),
  earlier: z.array(z.strictObject({ from: text, text })).default([]),
  owner: text.optional(),
  nearby: texts.default([]),
  handedBack: text.optional(),
  expect: z.union([label.transform((one) => [one]), z.array(label).min(1)]),
  rule: text.optional(),
  ticket: text.optional(),
  repository: text.optional(),
  scopeHas: texts.default([]),
  scopeLacks: texts.default([]),
})

const caseFile = z.strictObject({
  rules: policySchema.shape.rules.unwrap().optional(),
  listed: texts.default(['alice']),
  repositories: texts.default(['acme/widgets']),
  tickets: z.record(z.string(), ticket).default({}),
  cases: z.array(example).min(1, 'Write at least one case').max(MOST_CASES, `At most ${MOST_CASES} cases`),
})

export type Label = z.infer<typeof label>
export type Case = z.infer<typeof example> & { line: number }
export type CaseFile = Required<Omit<z.infer<typeof caseFile>, 'cases'>> & { cases: Case[] }

/** A file with no rules of its own tests the configured ones. */
export async function readCaseFile(file: string, configuredRules: CaseFile['rules']): Promise<CaseFile> {
  const { data, lineOf, refuse } = parseYamlFile(file, await textOf(file), caseFile)
  const cases = data.cases.map((each, index) => ({ ...each, line: lineOf(['cases', index]) }))
  const whole = { ...data, rules: data.rules ?? configuredRules, cases }
  refuse(cases.flatMap((each, index) => referenceIssues(each, ['cases', index], whole)))
  return whole
}

async function textOf(file: string): Promise<string> {
  try {
    const found = await stat(file)
    if (!found.isFile() || found.size > MOST_BYTES) throw new Error(`it is not a file of at most ${MOST_BYTES} bytes`)
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file))
  } catch (error) {
    throw new Fault(`${file} cannot be read: ${messageOf(error)}`, 'Give the path of a YAML file of cases, in UTF-8')
  }
}

function referenceIssues(
  example: Case,
  path: PropertyKey[],
  { tickets, rules, repositories }: CaseFile,
): ConfigIssue[] {
  const among = (key: keyof Case, names: (string | undefined)[], known: string[]) =>
    names
      .filter((name) => name !== undefined && !known.includes(name))
      .map((name) => ({ path: [...path, key], message: `Unknown: ${name}. Known here: ${known.join(', ') || 'none'}` }))
  const { owner, nearby, handedBack } = example
  const enabled = rules.filter((rule) => rule.enabled).map(({ id }) => id)
  return [
    ...among('owner', [owner], Object.keys(tickets)),
    ...among('nearby', nearby, Object.keys(tickets)),
    ...among('ticket', [example.ticket], owner ? [owner, ...nearby] : nearby),
    ...among('rule', [example.rule], enabled),
    ...among('repository', [example.repository], example.repositories ?? repositories),
    ...(handedBack && !owner
      ? [{ path: [...path, 'handedBack'], message: 'Name the `owner` that handed it back' }]
      : []),
  ]
}
