import { expect, it, onTestFinished } from 'vitest'
import { DAY_MS } from '../../src/domain/usage.ts'
import { findFiltered, getTrigger } from '../../src/store/queries/triggers.ts'
import { timelineOf } from '../../src/store/reads/timeline.ts'
import { onBothDatabases } from '../support/databases.ts'
import { threadNamed, World } from '../support/world.ts'

onBothDatabases((emptyDatabase) => {
  async function open() {
    const world = await World.open(await emptyDatabase())
    onTestFinished(() => world.store.close())
    const { engine, store } = world
    return {
      world,
      textOf: async (id) => (await getTrigger(store.db, id)).text,
      /** Lets a year pass, and answers how many batches that made. */
      age: async () => {
        world.now += 365 * DAY_MS
        let batches = 0
        while (await engine.expire(world.now - 180 * DAY_MS)) batches++
        return batches
      },
      sendWrites: async () => {
        for (let write; (write = await engine.beginWrite(threadNamed('issue-1')));) await engine.writeSent(write.id, {})
      },
    }
  }

  /** A follow-up by alice, which its Ticket reads. */
  async function followUp(world, text: string, status: string) {
    const id = await world.send('alice', text)
    await world.assess('issue-1', () => ({ action: 'ignore' }))
    await world.finish(await world.work(), status)
    return id
  }

  it('removes old text in small batches, and an old event never acts again', async () => {
    const { world, age, textOf } = await open()
    const events = Array.from({ length: 30 }, () => world.event('carol', '@helper fix it'))
    const ids = (await world.receive(events)).map(({ triggerId }) => triggerId)
    await world.engine.receive('hub', [{ filtered: { id: 'old', source: 'hub', reason: 'No' } }])
    expect(await age()).toBeGreaterThan(2)
    const recent = await world.send('carol', 'Recent')
    expect(await world.engine.expire(world.now - DAY_MS)).toBe(false)
    expect([await textOf(ids[0]), await textOf(ids[29]), await textOf(recent)]).toEqual(['', '', 'Recent'])
    expect(await findFiltered(world.store.db, 'old')).toBeUndefined()

    const { policy } = await world.engine.controls()
    await world.engine.adoptPolicy({
      ...policy,
      sources: { hub: { ...policy.sources.hub, allowed: [{ id: 'carol' }] } },
    })
    expect(await world.receive([events[0]])).toMatchObject([{ status: 'duplicate' }])
    await expect(world.engine.evaluateAgain(ids[0])).rejects.toMatchObject({ code: 'conflict' })
    expect([await world.tickets(), (await world.disposition(ids[0])).state]).toEqual([[], 'evaluated'])
  })

  it('keeps what an open Ticket or the queue needs, and removes it once that is old too', async () => {
    const { world, age, textOf } = await open()
    await world.ticketThatIs('waiting')
    const detail = await followUp(world, 'A detail', 'waiting')
    const queued = await world.send('alice', '@helper hello', { thread: 'chat-1' })
    await age()
    expect([await textOf(detail), await textOf(queued)]).toEqual(['A detail', '@helper hello'])
    await followUp(world, 'Finish it', 'ready')
    await age()
    expect(await textOf(detail)).toBe('')
  })

  it('an old Ticket keeps its request and last Report, resumes, and repeats no message', async () => {
    const { world, age, textOf, sendWrites } = await open()
    const id = await world.ticketThatIs('waiting')
    await world.engine.tellTicket(id, 'An operator said this')
    const first = await world.work()
    const { triggerId } = await world.ticket()
    await world.engine.reply(first.id, 'A long answer', triggerId)
    await world.finish(first, 'ready')
    await sendWrites()
    const { db } = world.store
    await world.store.transact(async (inside) => {
      await inside.db.insertInto('transcripts').values({ ticketId: id, place: 1, body: '{}' }).execute()
      await inside.db.insertInto('diffs').values({ ticketId: id, body: '{}' }).execute()
    })
    await age()

    for (const table of ['transcripts', 'diffs']) expect(await db.selectFrom(table).selectAll().execute()).toEqual([])
    const { items } = await timelineOf(db, id, { limit: 200, order: 'oldest' })
    expect(JSON.stringify(items)).not.toMatch(/An operator said|A long answer|It is waiting|"assignment"/)
    expect(items.flatMap(({ happening }) => happening?.type ?? [])).toEqual(['reported', 'ended'])
    expect(await textOf(triggerId)).toBe('@helper fix the parser')

    await world.send('alice', 'One more thing')
    const turn = await world.work()
    expect(turn).toMatchObject({ ticketId: id, texts: expect.arrayContaining(['One more thing']) })
    expect(await world.engine.reply(turn.id, 'A long answer', triggerId)).toMatchObject({ repeated: true })
  })
})
