import { expect, test } from 'vitest'
import { bootAgent } from '../../src/executor/agent/agent.ts'
import { packageFile } from '../../src/support/package-files.ts'
import { startRig, TOKEN, processesWith, uniqueSeconds } from './rig.ts'

test('a plain ACP agent gets the gateway, the system prompt once and its permissions, and is not steered', async () => {
  const file = packageFile('test/runtime/plain-agent.ts')
  const agent = { command: [process.execPath, file, '--model={{model}}'], env: { OWN: '{{token}} {{unknown}}' } }
  const rig = await startRig({ executor: { agent, readable: [file] } })
  const said = []
  const { session } = await rig.work({ resume: ['kept'], onUpdate: ({ content }) => said.push(content.text) })
  expect([session.resumed, session.canSteer, await session.steer('Psst')]).toEqual([true, false, false])

  await session.prompt('First')
  await session.prompt('Second')

  expect(said.map((text) => JSON.parse(text))).toMatchObject([
    {
      prompt: expect.stringMatching(/^You are a teammate\..*First$/s),
      chose: 'yes',
      args: expect.arrayContaining(['--model=deepseek-v4-flash']),
      env: { OWN: `${TOKEN} {{unknown}}`, OPENAI_BASE_URL: `${rig.gatewayUrl}/v1`, ANTHROPIC_API_KEY: TOKEN },
    },
    { prompt: 'Second' },
  ])
})

test('an agent that does not start is a Fault that gives its own words', async () => {
  const rig = await startRig({ executor: { agent: { command: ['no-such-agent'] } } })
  await expect(rig.work()).rejects.toMatchObject({
    message: expect.stringContaining('no-such-agent: not found'),
    fix: expect.stringContaining('executor.agent.command'),
  })
})

test('an agent that sends an endless message is killed', async () => {
  const rig = await startRig({ executor: { agent: { command: ['cat', '/dev/zero'] } } })
  await expect(rig.work()).rejects.toThrow('exited with code')
})

test('a stop does not wait for an agent that is still starting', async () => {
  const seconds = uniqueSeconds()
  const { sandbox, config, gatewayUrl, place } = await startRig({
    executor: { agent: { command: ['sleep', seconds] } },
  })
  const stop = new AbortController()
  const booting = bootAgent({ sandbox, config, job: place(), gatewayUrl, token: TOKEN, signal: stop.signal })
  booting.catch(() => {})
  await expect.poll(() => processesWith(seconds)).not.toEqual([])
  stop.abort()
  await expect.poll(() => processesWith(seconds), { timeout: 20_000 }).toEqual([])
  await expect(booting).rejects.toThrow('did not start')
})
