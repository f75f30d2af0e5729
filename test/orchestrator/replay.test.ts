import { describe, expect, test } from 'vitest'
import { DAY_MS } from '../../src/domain/usage.ts'
import { replay } from '../../src/orchestrator/replay.ts'
import { fail } from '../../src/standins/model/script.ts'
import { policyWith, TYPOS } from '../support/world.ts'
import { CHAT, mainSession, WORK } from './main-session.ts'
import { assessing } from './scripted.ts'

const LINKS = { ...TYPOS, id: 'links', instruction: 'Fix a broken link.' }
const OBSERVE = policyWith({ rules: [TYPOS] })
const AUTO = policyWith({ mode: 'auto', rules: [TYPOS] })
const WITH_LINKS = policyWith({ rules: [TYPOS, LINKS] })

/** A rule matches a text that holds its id. */
const byRuleId = assessing(({ text }, { rules }) => {
  const matches = rules.map(({ id }) => id).filter((id) => text.includes(id))
  return matches.length > 0 ? { ...WORK, matches } : {}
})

/** One match, one message for a rule that does not exist yet, one stranger and one request. */
async function history(policy = OBSERVE) {
  const session = await mainSession({ policy, script: byRuleId })
  await session.hear('bob', 'typos in the README', { thread: 'issue-1' })
  await session.hear('bob', 'links are broken', { thread: 'issue-2' })
  await session.hear('carol', '@helper fix the lexer', { thread: 'issue-3' })
  await session.hear('alice', '@helper fix the parser', { thread: 'issue-4' })
  session.model.requests.length = 0
  const changes = async (draft, options?) =>
    (await replay(session.context, draft, options)).differences.map(
      ({ trigger, before, after, basis }) => `${trigger.excerpt}: ${before} > ${after} (${basis})`,
    )
  return { ...session, changes }
}

describe('a replay', () => {
  test.each([
    ['the same Policy', OBSERVE, []],
    ['auto', AUTO, ['typos in the README: would-accept > accept (record)']],
    ['off', policyWith({ mode: 'off', rules: [TYPOS] }), ['typos in the README: would-accept > ignore (gate)']],
    [
      'another allowed list',
      policyWith({ rules: [TYPOS], allowed: ['bob', 'carol'] }),
      ['@helper fix the lexer: ignore > accept (gate)', '@helper fix the parser: accept > ignore (gate)'],
    ],
  ])('of %s needs no model', async (_, draft, expected) => {
    const { model, changes } = await history()
    expect(await changes(draft)).toEqual(expected)
    expect(model.requests).toEqual([])
  })

  test('takes the verdicts on record when a rule is only switched off', async () => {
    const { model, changes } = await history(WITH_LINKS)
    expect(await changes(OBSERVE)).toEqual(['links are broken: would-accept > ignore (record)'])
    expect(model.requests).toEqual([])
  })

  test('asks the model about a new or reworded rule, with progress, and changes nothing in the store', async () => {
    const { world, model, changes } = await history()
    const { db } = world.store
    const dump = async () =>
      Promise.all((await db.introspection.getTables()).map(({ name }) => db.selectFrom(name).selectAll().execute()))
    const before = await dump()
    const progress = []
    expect(await changes(WITH_LINKS, { onProgress: ({ done, total }) => progress.push(`${done}/${total}`) })).toEqual([
      'links are broken: ignore > would-accept (model)',
    ])
    expect(progress).toEqual(['0/2', '1/2', '2/2'])
    await changes(policyWith({ rules: [{ ...TYPOS, instruction: 'Fix any typo.' }] }))
    expect(model.requests).toHaveLength(4)
    expect(await dump()).toEqual(before)
  })

  test('shows the model the Thread and its Tickets as they stood', async () => {
    const { world, model, context, hear, shown } = await mainSession({ policy: OBSERVE, script: byRuleId })
    const ticket = await world.ticketThatIs('waiting')
    await hear('lint[bot]', '@helper links are broken', {})
    await world.send('alice', '@helper stop')
    await world.send('mallory', 'Written later')
    await replay(context, WITH_LINKS)
    expect(shown().Tickets).toMatchObject([{ ticket, state: 'open', mandate: 'standing' }])
    expect(shown()['Earlier Decisions']).toMatchObject([{ decision: 'accept' }])
    expect(model.requests.at(-1).messages[1].text).not.toMatch(/Written later|Stopped/)
  })

  test('counts one Ticket for a Thread on which observe saw several matches', async () => {
    const { hear, changes } = await history()
    await hear('alice', 'more typos there', { thread: 'issue-1' })
    expect(await changes(AUTO)).toEqual([
      'typos in the README: would-accept > accept (record)',
      'more typos there: would-accept > follow-up (record)',
    ])
  })

  test('keeps a cancelled request cancelled, and undoes the stop of someone no longer listed', async () => {
    const { world, model, context } = await mainSession()
    await world.send('alice', '@helper fix the parser', CHAT)
    await world.send('bob', '@helper stop', CHAT)
    const { differences } = await replay(context, policyWith({ allowed: ['alice'] }))
    expect(differences).toMatchObject([{ before: 'stop', after: 'ignore' }])
    expect(model.requests).toEqual([])
  })

  test('takes only the last Decision on a Trigger that was evaluated again', async () => {
    const { world, context } = await mainSession()
    const id = await world.send('carol', '@helper fix it')
    const listing = policyWith({ allowed: ['carol'] })
    await world.engine.adoptPolicy(listing)
    await world.engine.evaluateAgain(id)
    expect(await replay(context, listing)).toMatchObject({ replayed: 1, differences: [] })
  })

  test('lists as unsettled what the model did not answer, and stops asking one that cannot', async () => {
    const { model, context } = await history()
    expect((await replay(context, WITH_LINKS, { askModel: false })).unsettled).toHaveLength(2)
    context.config().orchestrator.maxParallel = 1
    model.script = () => fail(402)
    const reason = expect.stringContaining('balance')
    expect(await replay(context, WITH_LINKS)).toMatchObject({ differences: [], unsettled: [{ reason }, { reason }] })
    expect(model.requests).toHaveLength(1)
  })

  test('is bounded by count and by time, and ends when aborted', async () => {
    const { world, model, context } = await history()
    expect(await replay(context, AUTO, { limit: 3 })).toMatchObject({ replayed: 3, truncated: true, differences: [] })
    world.now += 2 * DAY_MS
    expect(await replay(context, AUTO, { days: 1 })).toMatchObject({ replayed: 0, truncated: false })
    await expect(replay(context, AUTO, { limit: 5001 })).rejects.toThrow('from 1 to 5000')
    await expect(replay(context, AUTO, { days: Number.NaN })).rejects.toThrow('more than 0 days')

    const leaving = new AbortController()
    model.script = () => (leaving.abort(), { delayMs: 600_000 })
    await expect(replay(context, WITH_LINKS, { signal: leaving.signal })).rejects.toThrow('aborted')
  })
})
