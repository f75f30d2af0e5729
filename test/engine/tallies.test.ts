import { expect, it } from 'vitest'
import { DAY_MS, dayOf } from '../../src/domain/usage.ts'
import { talliesSince } from '../../src/store/queries/tallies.ts'
import { inBothWorlds } from './worlds.ts'

async function tallied(w, day: number) {
  const rows = await talliesSince(w.store.db, day)
  return Object.fromEntries(rows.flatMap(({ name, count }) => (count === 0 ? [] : [[name, count]])))
}

inBothWorlds((open) => {
  it('a Ticket counts once, with its present outcome, toward the day on which it was accepted', async () => {
    const w = await open()
    const firstDay = dayOf(w.now)
    await w.ticketThatIs('ended')
    expect(await tallied(w, firstDay)).toEqual({ accepted: 1, completed: 1, replied: 1 })

    w.now += DAY_MS
    await w.send('alice', 'One more thing')
    expect(await tallied(w, firstDay)).toEqual({ accepted: 1, replied: 1 })
    await w.finish(await w.work(), 'blocked')
    await w.send('alice', 'stop')
    await w.ticketThatIs('waiting', { thread: 'issue-2' })
    expect(await tallied(w, firstDay)).toEqual({ accepted: 2, stopped: 1, replied: 1 })
    expect(await tallied(w, firstDay + 1)).toEqual({ accepted: 1 })
  })

  it.for([7, 4321, 90_000, 3 * DAY_MS])('a first reply after %i ms is counted to within a tenth', async (ms) => {
    const w = await open()
    await w.send('alice', '@helper fix the parser')
    const turn = await w.work()
    w.now += ms
    await w.finish(turn, 'ready')
    const reply = (await talliesSince(w.store.db, 0)).find(({ name }) => name === 'replied')
    expect(Math.abs(reply.ms / ms - 1)).toBeLessThan(0.1)
  })
})
