import { describe, expect, test } from 'vitest'
import { threadIdOf, triggerIdOf } from '../../src/domain/ids.ts'
import { why } from '../../src/orchestrator/why.ts'
import { fail } from '../../src/standins/model/script.ts'
import { arrivalOf } from '../../src/sources/host/arrivals.ts'
import { policyWith, TYPOS } from '../support/world.ts'
import { CHAT, mainSession, WORK } from './main-session.ts'
import { assessing } from './scripted.ts'

/** A link is `https://hub.test/THREAD#EVENT`, and without the event it stands for the Thread's first message too. */
const sources = {
  get: (name) => (name === 'hub' ? { listedAs: (actor) => actor.name } : {}),
  locate(reference) {
    const [, thread, event = `${thread} opened`] = /^https:\/\/hub\.test\/([^#]+)(?:#(.+))?$/.exec(reference) ?? []
    if (!thread) return { triggerIds: [triggerIdOf('hub', reference)], threadIds: [] }
    return { triggerIds: [triggerIdOf('hub', event)], threadIds: [threadIdOf('hub', thread)] }
  },
}

async function explaining(options?) {
  const session = await mainSession(options)
  const ask = (reference) => why(session.context, sources, reference)
  const told = async (reference) => (await ask(reference)).triggers[0].steps.map(({ text }) => text).join('\n')
  return { ...session, ask, told }
}

describe('why', () => {
  test('names the Gate row and cell that turned a stranger away, and what to list', async () => {
    const { world, ask, told } = await explaining()
    await world.send('mallory', '@helper fix it', { id: 'c1', actor: { type: 'person', id: '4711', name: 'mallory' } })
    const { policyVersion } = await world.engine.controls()
    const { found, triggers } = await ask('https://hub.test/issue-1#c1')
    expect(found).toBe('trigger')
    expect(triggers[0].steps).toMatchObject([
      { type: 'received', addressed: true },
      { type: 'gate', row: 'unlisted-addressed', cell: 'unlistedAddressed', strength: null, policyVersion },
      { type: 'decision', decision: { kind: 'ignore' } },
    ])
    expect(await told(' c1\n')).toContain('add "mallory" to policy.sources.hub.allowed')
    const inChat = await world.send('carol', '@helper hi', {
      ...CHAT,
      actor: { type: 'person', id: 'ou_7', name: 'Carol' },
    })
    expect(await told(inChat)).toContain('add "ou_7" to policy.sources.chat.allowed')
  })

  test('gives the verdict of each rule, and what auto would have accepted', async () => {
    const policy = policyWith({ rules: [TYPOS, { ...TYPOS, id: 'links' }] })
    const { hear, told } = await explaining({ policy, script: assessing(() => ({ ...WORK, matches: ['typos'] })) })
    expect(await told(await hear('alice', '"teh" in the README'))).toMatch(
      /Strength inferred\.\nThe rule typos matches.*\nThe rule links does not match.*\n.*auto would accept "Fix it"/,
    )
  })

  test('follows a message through ownership and hand-back to a Ticket of its own', async () => {
    const { world, evaluate, ask, told } = await explaining({ script: assessing(() => WORK) })
    const first = await world.ticketThatIs('waiting')
    const id = await world.send('alice', 'Also the lexer')
    expect(await told(id)).toMatch(/today's Policy.*explicit\.\n.*owns it, as an instruction.*\n.*for a stop check/)
    await world.engine.handBack((await world.work()).id, id, 'Other work.')
    await evaluate('issue-1')
    expect((await ask(id)).triggers[0].steps.slice(1)).toMatchObject([
      { type: 'gate', recorded: true },
      { type: 'fan-out', ticketId: first, owned: true },
      { type: 'hand-back', ticketId: first, reason: 'Other work.' },
      { type: 'decision', decision: { kind: 'accept', ticketIds: [(await world.tickets())[1].id] } },
    ])
  })

  test('shows the Gate again for a Trigger that was evaluated again under another Policy', async () => {
    const { world, told } = await explaining()
    const id = await world.send('carol', '@helper fix it')
    await world.engine.adoptPolicy(policyWith({ allowed: ['carol'] }))
    expect(await told(id)).toContain('not admitted')
    await world.engine.evaluateAgain(id)
    expect(await told(id)).toMatch(/not admitted.*\nIgnored.*\nGate.*explicit\.\nAccepted.*with no model call/)
  })

  test('says that a Trigger is still queued, after failures or in a pause', async () => {
    const { world, hear, ask } = await explaining({ script: () => fail(400) })
    const id = await hear('alice', '@helper hello', CHAT)
    await world.engine.pause()
    expect(await ask(id)).toMatchObject({
      summary: expect.stringMatching(/queued for an Eval\. 1 of 3 attempts have failed\. The service is paused/),
      triggers: [{ state: 'queued' }],
    })
  })

  test('gives the reason for which a Source filtered an event', async () => {
    const { world, ask } = await explaining()
    await world.engine.receive('hub', [arrivalOf('hub', { id: 'c9', filtered: 'no mention' }, () => undefined)])
    expect(await ask('https://hub.test/issue-5#c9')).toMatchObject({
      summary: 'The Source hub filtered it: no mention.',
      triggers: [{ state: 'filtered', excerpt: null }],
    })
  })

  test("gives a Thread's latest Triggers for its link or its id", async () => {
    const { world, ask } = await explaining()
    const url = 'https://hub.test/issue-1'
    await world.send('mallory', 'The first', { id: 'issue-1 opened', threads: [{ key: 'issue-1', url }] })
    for (let n = 1; n <= 12; n++) await world.send('mallory', `Comment ${n}`)
    for (const reference of [url, 'hub:issue-1']) {
      const { found, triggers } = await ask(reference)
      expect([found, triggers.length, triggers.at(-1).excerpt]).toEqual(['thread', 10, 'Comment 12'])
    }
  })

  test('says that a message was never seen, and refuses what is no reference', async () => {
    const { ask } = await explaining()
    expect(await ask('https://hub.test/issue-404#c1')).toMatchObject({ found: 'nothing', triggers: [] })
    for (const bad of [' ', 'x'.repeat(2001), 'a\0b']) await expect(ask(bad)).rejects.toThrow('Give a link or an id')
  })
})
