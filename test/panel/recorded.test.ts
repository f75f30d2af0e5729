import { globSync, readFileSync } from 'node:fs'
import { parseSync } from 'vite'
import { expect, test } from 'vitest'
import { inChinese, SENTENCES } from '../../panel/src/language/sentences.ts'
import { jsonSchemaOf } from '../../src/config/json-schema.ts'
import { BUILT_IN_KINDS, loadKind } from '../../src/sources/host/kinds.ts'
import { packageFile } from '../../src/support/package-files.ts'

/** Where the service words what the panel shows: all of a file's text, or that under a property or function so named. */
const WORDED_IN: [files: string, under?: RegExp][] = [
  ['src/engine/*.ts'],
  ['src/domain/{gate,mandate}.ts'],
  ['src/domain/candidate.ts', /^reasonToIgnore$/],
  ['src/orchestrator/replay*.ts'],
  ['src/operation/first-run.ts', /^fix$/],
  ['src/executor/**/*.ts', /^cause$/],
  ['src/sources/*/**/*.ts', /filter/i],
]

/** Errors, logs, and the reason for which an Eval was discarded. */
const NOT_SHOWN = /^(?:Refusal|Fault|Error|super|(?:.+\.)?log\..+|.+\.#log\..+|discardEval|endEval|finish)$/

function sentencesIn(file: string, under?: RegExp): string[] {
  const source = readFileSync(packageFile(file), 'utf8')
  const found: string[] = []
  function walk(node, wanted: boolean): void {
    if (typeof node !== 'object' || node === null) return
    const callee =
      node.callee && (node.callee.type === 'Super' ? 'super' : source.slice(node.callee.start, node.callee.end))
    if (NOT_SHOWN.test(callee)) return
    // The panel words the other Attentions itself, by their kind.
    if (callee === 'raiseAttention' && node.arguments[2].value !== 'undelivered') return
    wanted ||= under.test((node.key ?? node.id ?? node.callee)?.name ?? '')
    const text = node.type === 'Literal' ? node.value : node.quasis?.map(({ value }) => value.cooked).join('{}')
    if (wanted && typeof text === 'string' && /[a-z]`? [a-z]/i.test(text)) found.push(text)
    for (const child of Object.values(node)) walk(child, wanted)
  }
  walk(parseSync(file, source).program, !under)
  return found
}

async function describedSettings(name: string): Promise<string[]> {
  const { options, editable = [] } = await loadKind(name, '')
  return editable.flatMap((key) => jsonSchemaOf(options).properties[key]['description'] ?? [])
}

test('every fixed sentence of the service has its Chinese in panel/src/language/sentences.ts, and no other', async () => {
  const fixed = WORDED_IN.flatMap(([files, under]) =>
    globSync(files, { cwd: packageFile('.') }).flatMap((file) => sentencesIn(file, under)),
  )
  const described = await Promise.all(BUILT_IN_KINDS.map(describedSettings))
  const oneWordCauses = ['paused', 'retried', 'stopped']
  expect(Object.keys(SENTENCES).toSorted()).toEqual(
    [...new Set([...fixed, ...described.flat(), ...oneWordCauses])].toSorted(),
  )
})

test('each translation keeps the values of its sentence', () => {
  for (const [english, chinese] of Object.entries(SENTENCES))
    expect(chinese.split('{}'), english).toHaveLength(english.split('{}').length)
})

test.for([
  ['Not admitted in the mode off: a listed bot.', '未准入（接单模式为“关闭”）：列表中的机器人。'],
  ['Its Mandate was revoked: the rule "stopped" is no longer enabled.', '其授权已撤销：规则“stopped”已不再启用。'],
  ['The pull request could not be opened: $& {} No commits\nbetween', '无法创建拉取请求：$& {} No commits\nbetween'],
  ['A stop command. Or so the model thinks', 'A stop command. Or so the model thinks'],
  ['constructor', 'constructor'],
])('what a sentence holds is translated only if it is fixed too: %s', ([english, chinese]) => {
  expect(inChinese(english)).toBe(chinese)
})
