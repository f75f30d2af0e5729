import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { fail, say, scenes } from '../../src/standins/model/script.ts'
import { startPostgres } from '../support/postgres.ts'
import { gate, MODEL_KEY, report, startTeam } from './team.ts'

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

/** A Ticket in the middle of its turn. The node's own session outlasts the outage, so nothing else ends that turn. */
async function startTurn(reply) {
  const [before, after] = [gate(reply), gate(report('ready'))]
  const url = await postgres.createDatabase()
  const name = new URL(url).pathname.slice(1)
  const team = await startTeam(
    scenes([
      { when: 'was cut off', steps: [after.step] },
      { when: 'begin it', steps: [before.step] },
    ]),
    {
      repository: null,
      env: { DEEPSEEK_API_KEY: MODEL_KEY, DATABASE_URL: url },
      settings: { database: { urlEnv: 'DATABASE_URL' } },
    },
  )
  const ticket = await team.ask('begin it')
  await before.reached
  return {
    spyOn: (command) => vi.spyOn(team.service.context.engine, command),
    goOn: before.open,
    async beginOutage() {
      await postgres.query(`alter database ${name} allow_connections false`)
      await postgres.query(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${name}'
        and pid not in (select pid from pg_locks where locktype = 'advisory')`)
    },
    endOutage: () => postgres.query(`alter database ${name} allow_connections true`),
    async expectNoCrash() {
      await after.reached
      expect(await ticket.read()).toMatchObject({ turns: 2, crashes: 0 })
      after.open()
      await ticket.ended(2)
    },
  }
}

test.for([
  ['the end of a turn', say('Over.')],
  ['the agent', fail(400, 'Stands for a gateway that answered 500 until the agent gave up')],
])('an outage during which %s fails is no crash of the Ticket', async ([, reply]) => {
  const turn = await startTurn(reply)
  const interrupted = turn.spyOn('interruptAssignment')
  await turn.beginOutage()
  turn.goOn()
  await expect.poll(() => interrupted.mock.calls).not.toEqual([])
  await turn.endOutage()
  await turn.expectNoCrash()
})

test('nor is one that is over by the time that the turn fails of it', async () => {
  const turn = await startTurn(say('Over.'))
  const looked = turn.spyOn('offerSteering')
  await turn.beginOutage()
  await expect.poll(() => looked.mock.settledResults.map(({ type }) => type)).toContain('rejected')
  await turn.endOutage()
  turn.goOn()
  await turn.expectNoCrash()
})
