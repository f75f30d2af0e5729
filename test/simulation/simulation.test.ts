import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { onBothDatabases } from '../support/databases.ts'
import { sqliteDatabase } from '../support/sqlite.ts'
import { simulate } from './simulate.ts'

onBothDatabases((emptyDatabase) => {
  it('keeps every rule through random Triggers, Reports, Policy changes, hostile answers, restarts and clock jumps', async () => {
    const tickets = []
    for (const seed of [1, 2, 3, 4, 5, 6]) tickets.push(...(await simulate(await emptyDatabase(), seed, 200)))
    expect(new Set(tickets.map(({ mandateStatus }) => mandateStatus))).toContain('withdrawn')
    expect(tickets.length).toBeGreaterThan(15)
  })
})

describe('the simulation catches a rule broken on purpose:', () => {
  it.for([
    ['a Gate that lists everyone', 'domain/policy', () => ({ isListed: () => true }), 'Mandate that the Gate allowed'],
    [
      'an Assessment that is believed',
      'domain/assessment',
      (real) => ({
        objectionsTo: (...given) => real.objectionsTo(...given).filter((each) => !each.includes('needs a rule')),
      }),
      'Mandate that the Gate allowed',
    ],
    [
      'a resume for anything',
      'domain/subscription',
      (real) => ({
        ticketToResume: (trigger, ...rest) =>
          real.ticketToResume({ ...trigger, kind: 'message', actor: { type: 'person' } }, ...rest),
      }),
      'nothing automatic resumes',
    ],
    [
      'a stop that is forgotten',
      'domain/ticket',
      () => ({ mandateStands: () => true }),
      'a stopped Ticket receives nothing',
    ],
    [
      'a hand-back that goes nowhere',
      'domain/input',
      () => ({ isKept: (inputs) => inputs.some(({ owned }) => owned) }),
      "no person's message is lost",
    ],
    [
      'an ending that does not wait',
      'domain/lifecycle',
      (real) => ({
        nextMove: (ticket, ...rest) =>
          ticket.ending ? { type: 'end', outcome: ticket.ending } : real.nextMove(ticket, ...rest),
      }),
      /no person's message is lost|nothing automatic resumes/,
    ],
  ])('%s', async ([, module, breakIt, rule]) => {
    const path = `../../src/${String(module)}.ts`
    vi.resetModules()
    vi.doMock(path, async (original) => ({ ...(await original()), ...breakIt(await original()) }))
    onTestFinished(() => {
      vi.doUnmock(path)
      vi.resetModules()
    })
    const broken = await import('./simulate.ts')
    const run = async () => {
      for (let seed = 1; seed <= 20; seed++) {
        const database = sqliteDatabase()
        await broken.simulate(database, seed, 200).finally(() => database.discard())
      }
    }
    await expect(run()).rejects.toThrow(rule)
  })
})
