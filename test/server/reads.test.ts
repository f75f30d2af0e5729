import { expect, it, onTestFinished } from 'vitest'
import { DAY_MS } from '../../src/domain/usage.ts'
import { latestRefused, listDecisions, unavailableSince } from '../../src/store/reads/decisions.ts'
import * as figures from '../../src/store/reads/figures.ts'
import { listPolicies } from '../../src/store/reads/policies.ts'
import { listFiltered, listThreads, listTriggersOn, listWritesOn } from '../../src/store/reads/threads.ts'
import { allOpenAttentions, listTickets, pendingAssignments, ticketsMatching } from '../../src/store/reads/tickets.ts'
import { timelineOf } from '../../src/store/reads/timeline.ts'
import { onBothDatabases } from '../support/databases.ts'
import { policyWith, threadNamed, TYPOS, World } from '../support/world.ts'

async function inPagesOf(limit: number, read) {
  const items = []
  let cursor
  do {
    const page = await read({ limit, cursor })
    items.push(...page.items)
    cursor = page.next
  } while (cursor)
  return items
}

onBothDatabases((emptyDatabase) => {
  async function open(policy?) {
    const world = await World.open(await emptyDatabase(), policy)
    onTestFinished(() => world.store.close())
    return { world, db: world.store.db }
  }

  it('every list gives the same in small pages as in one, also where times are equal', async () => {
    const { world, db } = await open()
    const id = await world.ticketThatIs('in review')
    await world.engine.tellTicket(id, 'Also the lexer')
    await world.finish(await world.work(), 'blocked', { question: 'Which lexer?' })
    await world.ticketThatIs('ended', { thread: 'issue-9' })
    await world.receive([3, 4, 5].map((n) => world.event('alice', '@helper fix the parser', { thread: `issue-${n}` })))
    await world.receive([1, 2, 3].map(() => world.event('mallory', '@helper hi', { thread: 'x', also: ['issue-9'] })))
    const filtered = ['a', 'b', 'c'].map((each) => ({ filtered: { id: each, source: 'hub', reason: 'No' } }))
    await world.engine.receive('hub', filtered)
    for (const mode of ['auto', 'off']) await world.engine.adoptPolicy(policyWith({ mode }))

    const lists = {
      tickets: (paging) => listTickets(db, {}, paging),
      queued: (paging) => listTickets(db, { stage: 'queued' }, paging),
      matching: (paging) => ticketsMatching(db, 'parser', paging),
      threads: (paging) => listThreads(db, paging),
      triggers: (paging) => listTriggersOn(db, threadNamed('issue-9'), paging),
      writes: (paging) => listWritesOn(db, threadNamed('issue-1'), paging),
      filtered: (paging) => listFiltered(db, 'hub', paging),
      decisions: (paging) => listDecisions(db, {}, paging),
      policies: (paging) => listPolicies(db, paging),
      oldest: (paging) => timelineOf(db, id, { ...paging, order: 'oldest' }),
      newest: (paging) => timelineOf(db, id, { ...paging, order: 'newest' }),
    }
    for (const [name, read] of Object.entries(lists)) {
      const whole = await read({ limit: 200 })
      expect([whole.items.length > 2, whole.next], name).toEqual([true, null])
      for (const limit of [1, 2]) expect(await inPagesOf(limit, read), name).toEqual(whole.items)
    }
    expect(await inPagesOf(3, lists.newest)).toEqual((await inPagesOf(4, lists.oldest)).reverse())
  })

  it('the figures count what happened', async () => {
    const { world, db } = await open()
    const start = world.now
    await world.send('alice', '@helper fix the parser')
    const turn = await world.work()
    world.now += 5000
    await world.finish(turn, 'ready')
    await world.send('alice', '@helper fix the lexer', { thread: 'issue-2' })
    world.now = start + DAY_MS
    await world.receive(Array.from({ length: 210 }, () => world.event('mallory', '@helper hi', { thread: 'x' })))

    expect(await figures.countArrivals(db, 'triggers', [start - DAY_MS, start, start + DAY_MS], DAY_MS)).toEqual([
      0, 2, 210,
    ])
    expect(await figures.countArrivals(db, 'tickets', [start], 366 * DAY_MS)).toEqual([2])
    expect(await figures.countStages(db)).toEqual({ 'needs-person': 0, queued: 1, working: 0, waiting: 0 })
    expect(await figures.latestEndings(db, start)).toEqual([start + 6000])
    expect([await figures.countUnsent(db), await figures.countQueued(db)]).toEqual([3, 0])
    expect([await figures.failedWritesSince(db, start, 5), await allOpenAttentions(db)]).toEqual([[], []])
    expect([(await pendingAssignments(db, 5)).length, (await latestRefused(db, 5)).length]).toEqual([1, 5])
  })

  it('an `unavailable` Decision shows until it is run again, and "would accept" has a list of its own', async () => {
    const { world, db } = await open(policyWith({ rules: [TYPOS] }))
    const id = await world.send('alice', 'There is a typo')
    for (let attempt = 0; attempt < 3; attempt++) {
      await world.engine.failEval((await world.engine.beginEval(threadNamed('issue-1'))).evalId, 'No answer')
    }
    expect(await unavailableSince(db, 0, 10)).toMatchObject([{ reason: 'No answer' }])
    await world.engine.evaluateAgain(id)
    expect(await unavailableSince(db, 0, 10)).toEqual([])
    const rules = [{ rule: 'typos', matches: true, reason: 'It is one.' }]
    await world.assess('issue-1', () => ({ action: 'accept', title: 'Typo', scope: 'Fix it', rules }))
    await world.send('mallory', 'Hello')

    const titles = async (kind) =>
      (await listDecisions(db, { kind }, { limit: 9 })).items.map((each) => each.wouldAccept?.title)
    expect([await titles('would-accept'), await titles('ignore')]).toEqual([['Typo'], [undefined, 'Typo']])
    expect(await unavailableSince(db, 0, 10)).toEqual([])
  })
})
