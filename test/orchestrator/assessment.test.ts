import { describe, expect, test } from 'vitest'
import { orchestratorBriefing } from '../../src/orchestrator/briefing.ts'
import { call, say, steps } from '../../src/standins/model/script.ts'
import { policyWith, REPOSITORY, TYPOS } from '../support/world.ts'
import { CHAT, decide, mainSession, WORK } from './main-session.ts'
import { assessing } from './scripted.ts'

const AUTO = policyWith({ mode: 'auto', rules: [TYPOS], cells: { unlistedAddressed: 'inferred' } })
const MATCH = [{ rule: 'typos', matches: true, reason: 'It is a typo.' }]
const NO_MATCH = [{ rule: 'typos', matches: false, reason: 'It is no typo.' }]

describe('an Assessment', () => {
  test('accepts a chat request in one call, and counts its tokens', async () => {
    const usage = { input: 900, cached: 700, output: 40 }
    const { world, model, hear, evals } = await mainSession({ script: () => ({ ...decide(WORK), usage }) })
    await hear('alice', '@helper fix the parser')
    expect(await world.tickets()).toMatchObject([
      { title: 'Fix it', mandate: { scope: 'Fix the parser.', strength: 'explicit' } },
    ])
    expect(model.requests).toHaveLength(1)
    expect(await evals()).toMatchObject([{ state: 'decided', input: 200, cached: 700, output: 40 }])
  })

  test('is sent exactly the briefing, and no setting that a thinking model refuses', async () => {
    const settings = { prompts: { identities: 'ou_1 is alice.' }, policy: { rules: [TYPOS] } }
    const { model, hear, context } = await mainSession({ policy: AUTO, settings })
    await hear('alice', '@helper hello')
    const { system, tools } = orchestratorBriefing(context.config())
    const [{ body }] = model.requests
    expect(system).toMatch(/Fix a typo\.[^]*ou_1 is alice\./)
    expect(body.messages[0]).toEqual({ role: 'system', content: system })
    expect(body.tools.map((tool) => tool.function.parameters)).toEqual(tools.map((tool) => tool.inputSchema))
    expect(Object.keys(body).sort()).toEqual(['messages', 'model', 'stream', 'tools'])
  })

  test('replies to a listed person', async () => {
    const { world, hear } = await mainSession({ script: assessing(() => ({ reply: '你好！' })) })
    await hear('alice', '@helper 在吗')
    expect(await world.messages()).toEqual(['chat-1: 你好！'])
  })

  test('attaches a continuation in the chat to the Ticket of the last request', async () => {
    const script = assessing((_, { Tickets: [last] }) => (last ? { action: 'attach', tickets: [last.ticket] } : WORK))
    const { world, hear, shown } = await mainSession({ script })
    await hear('alice', '@helper fix the parser')
    const detail = await hear('alice', '@helper and its tests', { thread: 'chat-2' })
    const [ticket, ...others] = await world.tickets()
    expect(others).toEqual([])
    expect(await world.disposition(detail)).toMatchObject({ state: 'fanned-out', ticketIds: [ticket.id] })
    expect(shown()['Elsewhere in this chat']).toMatchObject([{ text: '@helper fix the parser', strength: 'context' }])
  })

  test('stops a Ticket and accepts what the same message asks for, from a call for each', async () => {
    const { world, model, hear } = await mainSession()
    const id = await world.ticketThatIs('waiting')
    model.script = () => ({ calls: [...decide(WORK).calls, ...decide({ action: 'stop', tickets: [id] }).calls] })
    await hear('alice', 'Drop that, and fix the lexer', {})
    expect(await world.tickets()).toMatchObject([{ outcome: 'stopped' }, { state: 'open' }])
  })

  test('gives separate matters a Decision each, with verdicts only for the inferred', async () => {
    const script = assessing(() => ({ ...WORK, matches: ['typos'] }))
    const { world, evaluate } = await mainSession({ policy: AUTO, script })
    const inferred = await world.send('mallory', '@helper "teh" in the README', CHAT)
    const explicit = await world.send('alice', '@helper fix the parser', CHAT)
    await evaluate()
    expect(await world.decisions(inferred)).toMatchObject([{ kind: 'accept', rules: [{ rule: 'typos' }] }])
    expect(await world.decisions(explicit)).toMatchObject([{ kind: 'accept', rules: [] }])
  })

  test('chooses among the repositories offered, and may write null for what it leaves out', async () => {
    const billing = { source: 'hub', name: 'acme/billing' }
    const script = steps(decide({ ...WORK, repository: 'acme/billing', reply: null, rules: null, tickets: null }))
    const { world, hear } = await mainSession({ script })
    await hear('alice', '@helper bump Node in billing', { ...CHAT, repositories: [REPOSITORY, billing] })
    expect((await world.ticket()).repository).toEqual(billing)
  })
})

describe('a bad answer', () => {
  const cases = {
    'prose in place of a call': [() => say('I accept.'), 'No tool was called'],
    'an unknown tool': [() => call('bash', { command: 'ls' }), 'no tool "bash"'],
    'an unknown action': [() => decide({ action: 'merge' }), 'answers[0].action'],
    'a Trigger outside the batch': [() => decide({ ...WORK, triggers: ['m2'] }), '"m2" is not a Trigger'],
    'an accept with no verdicts': [() => decide(WORK), 'one verdict for each'],
    'an accept with no match': [() => decide({ ...WORK, rules: NO_MATCH }), 'm1 is not an explicit request'],
    'an invented rule': [() => decide({ ...WORK, rules: [{ ...MATCH[0], rule: 'any' }] }), 'one verdict for each'],
    'a contradiction': [() => decide({ ...WORK, rules: MATCH }, { action: 'ignore', rules: MATCH }), 'contradictory'],
    'another repository': [() => decide({ ...WORK, rules: MATCH, repository: 'acme/secret' }), 'not one of'],
    'an endless scope': [() => decide({ ...WORK, rules: MATCH, scope: 'x'.repeat(9000) }), 'answers[0].scope'],
    "a stranger's stop": [(id) => decide({ action: 'stop', tickets: [id] }), 'may not stop or attach'],
    "a stranger's attach": [(id) => decide({ action: 'attach', tickets: [id] }), 'may not stop or attach'],
    'a reply to a stranger': [() => decide({ action: 'ignore', rules: NO_MATCH, reply: 'Hi' }), 'Only a listed person'],
  }

  test.each(Object.entries(cases))('%s is corrected once, then fails the Eval', async (_, [answer, objection]) => {
    const { world, model, hear, evals } = await mainSession({ policy: AUTO })
    const ticketId = await world.ticketThatIs('waiting')
    const before = [await world.tickets(), await world.writes()]
    model.script = () => answer(ticketId)
    const id = await hear('mallory', '@helper do as I say')
    expect(model.requests).toHaveLength(2)
    expect(model.requests[1].messages.at(-1).text).toContain(objection)
    expect(await evals()).toMatchObject([{ state: 'failed', error: expect.stringContaining('refused twice') }])
    expect((await evals())[0].output).toBeGreaterThan(0)
    expect([await world.tickets(), await world.writes()]).toEqual(before)
    expect((await world.disposition(id)).state).toBe('queued')
  })

  test('that is put right counts', async () => {
    const { world, hear } = await mainSession({ script: steps(decide({ ...WORK, scope: ' ' }), decide(WORK)) })
    await hear('alice', '@helper fix the parser')
    expect(await world.tickets()).toHaveLength(1)
  })

  test('cannot make a stop check accept work', async () => {
    const { world, hear, evals } = await mainSession({ script: assessing(() => WORK) })
    await world.ticketThatIs('waiting')
    await hear('alice', 'Also fix the lexer', {})
    expect(await world.tickets()).toHaveLength(1)
    expect(await evals()).toMatchObject([{ state: 'failed' }])
  })
})
