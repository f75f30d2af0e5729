import { expect, test } from 'vitest'
import { call, say } from '../../src/standins/model/script.ts'
import { report, startTeam } from './team.ts'

/** `BUILD_SECONDS=1200` plays it at full length, against the default limits. */
const seconds = Number(process.env.BUILD_SECONDS ?? 1)

test('a silent build that outlasts its command holds the turn open', { timeout: (seconds + 120) * 1000 }, async () => {
  const replies = [
    call('bash', { command: `sleep ${seconds}; echo built`, timeoutMs: seconds * 100 }),
    say('I will wait for it.'),
    ({ text }) => call('job_output', { job_id: /background job ([\w-]+);/.exec(text)[1] }),
    ({ results }) => report('ready', results.at(-1)),
  ]
  const team = await startTeam((request) => {
    const reply = replies.shift() ?? say('Done.')
    return typeof reply === 'function' ? reply(request) : reply
  })
  const ticket = await team.ask('go')
  await expect.poll(ticket.read, { timeout: (seconds + 60) * 1000, interval: 250 }).toMatchObject({ state: 'ended' })

  expect(await ticket.read()).toMatchObject({ turns: 1, crashes: 0 })
  expect(await ticket.messages()).toEqual([expect.stringContaining('built')])
})
