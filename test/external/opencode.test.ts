import { expect, test } from 'vitest'
import { bash, call, say, scenes } from '../../src/standins/model/script.ts'
import { startRig } from '../runtime/rig.ts'
import { installOpencode } from './opencode.ts'

test('opencode takes a prompt, runs a command, calls a tool and resumes, in the sandbox', async () => {
  const rig = await startRig({
    executor: await installOpencode(),
    script: scenes([
      { when: 'Add up', steps: [bash('echo $((40 + 2))'), ({ result }) => call('report', { summary: result.trim() })] },
      { when: 'Again', steps: [call('report', { summary: 'resumed' }), say('Still here.')] },
    ]),
  })
  const job = { ...rig.place(), allow: [] }
  const first = await rig.work({}, job)
  expect(first.session.canSteer).toBe(false)
  expect(await first.session.prompt('Add up')).toBe('end_turn')
  expect(rig.model.requests[0].text).toContain('You are a teammate.')
  await first.agent.kill()

  const updates = []
  const second = await rig.work({ resume: [first.session.id], onUpdate: (update) => updates.push(update) }, job)
  expect(second.session.resumed).toBe(true)
  await second.session.prompt('Again')
  expect(rig.model.requests.at(-1).text).toContain('Add up')
  expect(rig.seen.reports).toEqual(['42', 'resumed'])
  expect(rig.seen.usage).toHaveLength(rig.model.requests.length)
  const said = updates.filter(({ sessionUpdate }) => sessionUpdate === 'agent_message_chunk')
  expect(said.map(({ content }) => content.text).join('')).toBe('Still here.')
  await second.agent.kill()

  const lost = await rig.work({ resume: [first.session.id] }, { ...rig.place('empty'), allow: [] })
  expect(lost.session.resumed).toBe(false)
})
