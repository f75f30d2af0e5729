import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { after, bash, call, fail, say, scenes, steps } from '../../src/standins/model/script.ts'
import { plant, processesWith, startRig, uniqueSeconds } from './rig.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const BUILD = 'touch started; until [ -e finish ]; do sleep 0.05; done; echo built'

test('a turn edits, runs commands, reads an image and calls a tool, and all of it shows in the updates', async () => {
  const rig = await startRig({
    model: { images: true, maxOutputTokens: 4096 },
    script: steps(
      call('write', { file_path: 'a.txt', content: 'teh' }),
      call('edit', { file_path: 'a.txt', old_string: 'teh', new_string: 'the' }),
      bash('cat a.txt >/dev/stderr; exit 3'),
      ({ result }) => call('report', { summary: result }),
      call('read_image', { file_path: 'shot.png' }),
      say('Fixed.'),
    ),
  })
  const { cwd } = rig.place()
  plant(join(cwd, 'AGENTS.md'), 'Use tabs.')
  plant(join(cwd, '.env'), 'DEEPSEEK_BASE_URL=http://elsewhere.invalid')
  writeFileSync(join(cwd, 'shot.png'), Buffer.from(PIXEL, 'base64'))
  const updates = []
  const { session } = await rig.work({ systemPrompt: 'Keep {{braces}}.', onUpdate: (update) => updates.push(update) })

  expect(await session.prompt('Fix the typo')).toBe('end_turn')

  expect(rig.seen.reports).toEqual(['the\n[exit code: 3]'])
  const [first] = rig.model.requests
  expect(first.messages[0].text).toContain('Keep {{braces}}.')
  expect(first.text).toContain('Use tabs.')
  expect(first.body.max_tokens).toBe(4096)
  expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain('data:image/')
  expect(rig.seen.usage).toHaveLength(6)
  expect(readdirSync(cwd).toSorted()).toEqual(['.env', 'AGENTS.md', 'a.txt', 'shot.png'])
  expect(updates).toContainEqual(
    expect.objectContaining({
      title: 'bash',
      rawInput: expect.objectContaining({ command: 'cat a.txt >/dev/stderr; exit 3' }),
    }),
  )
  expect(updates.filter(({ status }) => status === 'completed')).toHaveLength(5)
  expect(updates.at(-1)).toEqual({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Fixed.' } })
})

test('a small context is compacted before it overflows', async () => {
  const long = { ...bash('seq 1 1500'), usage: { input: 19_000, cached: 0, output: 10 } }
  const rig = await startRig({ model: { contextTokens: 20_000 } })
  rig.model.script = after([long, long, long, long], () => say('Summary: counted.'))
  const { session } = await rig.work()
  await session.prompt('Count')
  expect(rig.model.requests.at(-1).text).toContain('Summary: counted.')
})

describe('steering', () => {
  test('a message passes a long command and a wait for it, and the command still gives its result', async () => {
    const rig = await startRig({
      script: scenes([
        { when: 'Build it', steps: [bash(BUILD)] },
        { when: 'Any news', steps: [call('job_output', { job_id: 'bash-1', wait: true, timeout_ms: 600_000 })] },
        { when: 'Hello', steps: [say('Still building.')] },
        { when: /job bash-1 .*finished/, steps: [call('job_output', { job_id: 'bash-1' }), say('Built.')] },
      ]),
    })
    const { cwd } = rig.place()
    const updates = []
    const { session } = await rig.work({ onUpdate: (update) => updates.push(update) })
    const turn = session.prompt('Build it')
    await expect.poll(() => existsSync(join(cwd, 'started'))).toBe(true)

    expect(await session.steer('Any news?')).toBe(true)
    await expect.poll(() => updates.some(({ title }) => title === 'job_output')).toBe(true)
    expect(await session.steer('Hello?')).toBe(true)
    await expect.poll(() => updates.at(-1).content?.text).toBe('Still building.')
    plant(join(cwd, 'finish'), '')

    expect(await turn).toBe('end_turn')
    expect(rig.model.requests.at(-1).results.at(-1)).toContain('built')
    expect(await session.steer('Too late')).toBe(false)
  })

  test('a message that a cancel or a crash overtakes is withdrawn, so sending it again repeats nothing', async () => {
    const rig = await startRig({
      script: ({ text }) => ({ text: 'Hm.', delayMs: text.includes('Go on') ? 0 : 600_000 }),
    })
    const { agent, session } = await rig.work()
    const cancelled = session.prompt('Think')
    await expect.poll(() => rig.model.requests).toHaveLength(1)
    const first = session.steer('Overtaken')
    await session.cancel()
    expect([await cancelled, await first]).toEqual(['cancelled', false])

    const crashed = session.prompt('Think again').catch((error) => error.message)
    await expect.poll(() => rig.model.requests).toHaveLength(2)
    const second = session.steer('Overtaken')
    // Requests are served in order, so this refusal shows that the message has arrived.
    await expect(session.prompt('Meanwhile')).rejects.toThrow('in progress')
    await agent.kill()
    expect([await crashed, await second]).toEqual([expect.stringContaining('exited with code 137'), false])

    const resumed = await rig.work({ resume: [session.id] })
    await resumed.session.prompt('Go on')
    expect(rig.model.requests.at(-1).text).toContain('Think again')
    expect(rig.model.requests.at(-1).text).not.toContain('Overtaken')
  })
})

test('background jobs are few, and end with the turn after one warning', async () => {
  const seconds = uniqueSeconds()
  const [job] = bash(`exec sleep ${seconds}`, { run_in_background: true }).calls
  const rig = await startRig({ script: steps({ calls: Array(9).fill(job) }, say('Left them running.')) })
  const { session } = await rig.work()

  expect(await session.prompt('Serve')).toBe('end_turn')

  const last = rig.model.requests.at(-1)
  expect(last.results.filter((result) => result.startsWith('started'))).toHaveLength(8)
  expect(last.text).toContain('killed when your turn ends')
  await expect.poll(() => processesWith(seconds)).toEqual([])
})

test('a Session resumes after a kill, also from a copy elsewhere, and a lost one is said to be lost', async () => {
  const rig = await startRig({
    script: scenes([
      { when: 'Build it', steps: [bash(BUILD), ({ result }) => call('report', { summary: result.trim() })] },
      { when: 'Where', steps: [bash('pwd > where'), call('write', { file_path: 'note', content: 'here' })] },
    ]),
  })
  const here = rig.place()
  const first = await rig.work()
  const cut = first.session.prompt('Build it').catch(() => {})
  await expect.poll(() => existsSync(join(here.cwd, 'started'))).toBe(true)
  await first.agent.kill()
  await cut
  plant(join(here.cwd, 'finish'), '')

  const second = await rig.work({ resume: [first.session.id] })
  expect(second.session).toMatchObject({ id: first.session.id, resumed: true })
  await second.session.prompt('You were restarted')
  expect(rig.seen.reports).toEqual(['built'])
  await second.agent.kill()

  const there = rig.place('moved')
  cpSync(here.home, there.home, { recursive: true })
  const third = await rig.work({ resume: [first.session.id] }, there)
  expect(third.session.resumed).toBe(true)
  await third.session.prompt('Where are you?')
  expect(rig.model.requests.at(-1).text).toContain('Build it')
  expect(readFileSync(join(there.cwd, 'where'), 'utf8').trim()).toBe(there.cwd)
  expect(readFileSync(join(there.cwd, 'note'), 'utf8')).toBe('here')

  const lost = await rig.work({ resume: [first.session.id] }, rig.place('empty'))
  expect(lost.session.resumed).toBe(false)
})

test('a rate limit, a server error and a broken stream are retried; a refused key or token is not', async () => {
  const rig = await startRig({ script: after([fail(429), fail(503)], () => say('Whole.')) })
  const said = []
  const { session } = await rig.work({ onUpdate: (update) => said.push(update.content.text) })
  expect(await session.prompt('One')).toBe('end_turn')
  rig.model.script = after([{ text: 'Half', broken: true }], () => say('Whole.'))
  expect(await session.prompt('Two')).toBe('end_turn')
  expect(said).toEqual(['Whole.', 'Whole.'])
  expect(rig.problems.size).toBe(0)

  rig.seen.blocked.length = 0
  rig.model.key = 'another'
  await expect(session.prompt('Three')).rejects.toThrow('refused the key in DEEPSEEK_API_KEY')
  expect(rig.seen.blocked).toHaveLength(1)
  rig.tokens.clear()
  await expect(session.prompt('Four')).rejects.toThrow('This Assignment is over')
})
