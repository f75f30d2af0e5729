import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { testPolicy } from '../../src/orchestrator/policy-test.ts'
import { say } from '../../src/standins/model/script.ts'
import { packageFile } from '../../src/support/package-files.ts'
import { scratchFolder } from '../support/service.ts'
import { decide, scriptedAccess, WORK } from './main-session.ts'
import { assessing, shownIn } from './scripted.ts'

const SHIPPED = packageFile('examples/policy-cases.yaml')

function fileOf(text) {
  const file = join(scratchFolder(), 'cases.yaml')
  writeFileSync(file, text)
  return file
}

describe('policy test', () => {
  // This says nothing of any real model: it shows that the host would allow each label.
  test('passes every shipped case for a model that answers with its label', async () => {
    const { cases, tickets } = parse(readFileSync(SHIPPED, 'utf8'))
    const access = await scriptedAccess((request) => {
      const { Batch, Tickets, rules } = shownIn(request)
      const {
        expect: labels,
        rule,
        ticket,
        owner,
        repository,
        scopeHas = [],
      } = cases.find((each) => each.text === Batch[0].text)
      const verdicts = rules.map(({ id }) => ({ rule: id, matches: id === rule, reason: 'As labelled.' }))
      const meant = Tickets.filter(({ title }) => title === tickets[ticket ?? owner]?.title).map((each) => each.ticket)
      const answerFor = (label) => ({
        ...WORK,
        ...(label === 'reply' ? { action: 'ignore', reply: 'Hello.' } : { action: label }),
        scope: `Do it: ${scopeHas.join(' ')}`,
        repository,
        tickets: meant,
        rules: verdicts,
      })
      return decide(...[labels].flat()[0].split('-and-').map(answerFor))
    })
    const { total, misses, results } = await testPolicy(SHIPPED, access)
    expect(misses).toEqual([])
    expect(total).toBeGreaterThanOrEqual(40)
    expect(results.filter(({ basis }) => basis !== 'model')).toEqual([])
  })

  test('reports each miss with its line, under the configured rules', async () => {
    const settings = { policy: { rules: ['typos', 'links'].map((id) => ({ id, instruction: `Fix ${id}.` })) } }
    const answer = assessing(() => ({ ...WORK, matches: ['links'] }))
    const script = (request) => (request.text.includes('garble') ? say('Hm.') : answer(request))
    const file = fileOf(`cases:
      - { name: right, text: fix it, chat: true, expect: accept }
      - { name: action, text: hello, chat: true, expect: [reply, ignore] }
      - { name: details, text: teh, addressed: false, expect: accept, rule: typos, scopeHas: [teh], scopeLacks: [Parser] }
      - { name: garbled, text: garble, chat: true, expect: ignore }
      - { name: plain, text: fix it, expect: accept }`)
    const { passed, misses, results, usage } = await testPolicy(file, await scriptedAccess(script, settings))
    expect(misses).toMatchObject([
      { line: 3, expected: 'reply or ignore', got: 'accept' },
      { line: 4, got: 'accept, not under the rule typos, without "teh" in the scope, with "Parser" in the scope' },
      { line: 5, got: 'error', reason: expect.stringContaining('refused twice') },
    ])
    expect([passed, results.at(-1).basis, usage.output > 0]).toEqual([2, 'gate', true])
  })

  test('gives a model that cannot be used as the cause, not as misses', async () => {
    await expect(testPolicy(SHIPPED, await scriptedAccess(undefined, {}, {}))).rejects.toThrow('API_KEY is not set')
  })

  test.each([
    ['', /cases\.yaml:1: cases: Missing/],
    ['cases: []', /:1: cases: Write at least one case/],
    ['cases:\n  - name: a\n    text: `x` hi', /:3: .*Put the value in quotes/],
    ['cases:\n  - name: a\n    text: b\n    expect: approve', /:4: cases\[0\]\.expect: Write one of: accept/],
    ['cases:\n  - { name: a, text: b, expect: stop }\n  - { name: a, txt: b }', /:3: cases\[1\]\.txt: Unknown key/],
    ['cases:\n  - name: a\n    text: b\n    expect: stop\n    owner: gone', /:5: cases\[0\]\.owner: Unknown: gone/],
    [Buffer.from([0xff, 0xfe, 0x63, 0]), /cases\.yaml cannot be read/],
  ])('names the place of what is wrong in the file %j', async (text, error) => {
    await expect(testPolicy(fileOf(text), await scriptedAccess())).rejects.toThrow(error)
  })
})
