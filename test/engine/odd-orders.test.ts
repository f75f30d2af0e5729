import { describe, expect, it } from 'vitest'
import { actorNamed, threadNamed, TYPOS } from '../support/world.ts'
import { ACCEPT, became, IGNORE, inBothWorlds, verdict } from './worlds.ts'

const CHAT = { thread: 'chat-1' }
const TEXT = { title: 'Fix', body: '', draft: false }

inBothWorlds((open) => {
  describe('a stop', () => {
    it('without the mention cancels a request that is still being assessed', async () => {
      const w = await open()
      const request = await w.send('alice', '@helper delete the old tests', CHAT)
      const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
      await w.send('alice', '停止', CHAT)
      await w.engine.decide(evalId, [{ ...ACCEPT, triggers: [request], reason: 'Asked.', rules: [] }])
      expect(await w.tickets()).toEqual([])
      expect(await w.messages()).toEqual([expect.stringContaining('已停止')])
    })

    it('without the mention is not meant for the agent where nobody asked it for anything', async () => {
      const w = await open({ rules: [TYPOS] })
      await w.send('bob', 'shall I deploy?', CHAT)
      await w.send('alice', 'stop', CHAT)
      expect(await w.messages()).toEqual([])
    })

    it('that two people ask for in one batch is confirmed once, and neither message is evaluated again', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      await w.send('alice', 'never mind')
      const second = await w.send('bob', '@helper yes, drop it')
      await w.assess('issue-1', () => ({ action: 'stop', tickets: [id] }))
      expect(await w.messages()).toEqual([expect.stringContaining('Stopped')])
      expect(await w.disposition(second)).toMatchObject({ state: 'evaluated' })
    })

    it('ends every Ticket that owns the Thread with one confirmation, and spares one that only watches', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      await w.send('alice', '@helper watch that', { thread: 'issue-7' })
      const [first, watcher] = [await w.work(), await w.work()]
      await w.engine.follow(watcher.id, 'hub', { key: 'issue-1' })
      await w.engine.handBack(first.id, await w.send('bob', '@helper write docs'), 'Not mine.')
      await w.assess('issue-1', () => ACCEPT)
      await w.send('alice', 'stop')
      expect((await w.tickets()).map(({ outcome }) => outcome)).toEqual(['stopped', null, 'stopped'])
      expect(await w.messages()).toHaveLength(1)
    })

    it('that arrives late does not swallow a request written after it', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      const stop = w.event('alice', 'stop')
      const later = await w.send('alice', '@helper write docs instead')
      await w.receive([stop])
      await w.assess('issue-1', () => ACCEPT)
      expect(await w.tickets()).toMatchObject([{ outcome: 'stopped' }, { triggerId: later }])
    })
  })

  describe('a pull request', () => {
    it('stays open when its reopening arrives before its closing', async () => {
      const w = await open()
      await w.ticketThatIs('in review')
      const closing = w.event('alice', 'closed', became('closed'))
      await w.send('alice', 'reopened', became('open'))
      await w.receive([closing])
      expect(await w.ticket()).toMatchObject({ state: 'open', needs: 'review' })
    })

    it("of someone else's that merges between the push and its record still ends the Ticket", async () => {
      const w = await open()
      await w.send('alice', '@helper fix this', { thread: 'pull-2' })
      const turn = await w.work()
      await w.engine.clearToPush(turn.id, 'head-1', { repository: 'acme/widgets', branch: 'patch-1' })
      await w.send('alice', 'merged', became('merged'))
      w.now += 1
      const write = await w.engine.pushed(turn.id, 'head-1', TEXT)
      await w.engine.writeSent(write.id, { thread: { key: 'pull-2' } })
      await w.finish(turn, 'ready')
      expect(await w.ticket()).toMatchObject({ state: 'ended', outcome: 'merged' })
    })

    it('that is bound while its Thread is being assessed discards that Eval', async () => {
      const w = await open({ rules: [TYPOS] })
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.engine.clearToPush(turn.id, 'head-1')
      const write = await w.engine.pushed(turn.id, 'head-1', TEXT)
      const nit = await w.send('bob', 'a nit', { thread: 'pull-2' })
      const { evalId } = await w.engine.beginEval(threadNamed('pull-2'))
      await w.engine.writeSent(write.id, { thread: { key: 'pull-2' } })
      const answer = { ...IGNORE, ...verdict(false), triggers: [nit], reason: 'No typo.' }
      expect(await w.engine.decide(evalId, [answer])).toEqual({ status: 'discarded' })
      expect((await w.engine.beginEval(threadNamed('pull-2'))).candidates).toMatchObject([{ purpose: 'stop' }])
    })

    it('that is bound late does not bring its Ticket a request which founded another', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.engine.clearToPush(turn.id, 'head-1')
      const write = await w.engine.pushed(turn.id, 'head-1', TEXT)
      await w.send('bob', '@helper rename that', { thread: 'pull-2' })
      await w.engine.writeSent(write.id, { thread: { key: 'pull-2' } })
      expect(await w.tickets()).toHaveLength(2)
      expect((await w.inputs(turn.ticketId)).at(-1)).toMatchObject({ owned: false, instructs: false })
    })
  })

  it('does not resume an ended Ticket from a Thread that it only followed', async () => {
    const w = await open()
    await w.send('alice', '@helper fix it')
    const turn = await w.work()
    await w.engine.follow(turn.id, 'hub', { key: 'issue-7' })
    await w.finish(turn, 'ready')
    await w.send('alice', 'one more thing', { thread: 'issue-7' })
    expect(await w.ticket()).toMatchObject({ state: 'ended' })
  })

  it("does not keep a weaker sender's message waiting for a clock that was set back", async () => {
    const w = await open()
    await w.ticketThatIs('waiting')
    await w.send('mallory', 'one')
    await w.finish(await w.work(), 'waiting')
    w.now -= 86_400_000
    await w.send('mallory', 'two')
    expect(await w.ticket()).toMatchObject({ stage: 'queued' })
  })

  it('gives a push that a pause held another turn, even if the worker said ready meanwhile', async () => {
    const w = await open()
    await w.send('alice', '@helper fix it')
    const turn = await w.work()
    await w.engine.pause()
    expect(await w.publish(turn)).toBe('paused')
    await w.finish(turn, 'ready')
    await w.engine.unpause()
    expect(await w.publish(await w.work())).toBe('clear')
    expect(await w.ticket()).toMatchObject({ state: 'open', ending: null })
  })

  it("does not let a pull request that keeps failing hold up another Ticket's", async () => {
    const w = await open()
    const threads = []
    for (const thread of ['issue-1', 'issue-3']) {
      await w.send('alice', '@helper fix it', { thread })
      const { id } = await w.work()
      await w.engine.clearToPush(id, 'head-1')
      threads.push((await w.engine.pushed(id, 'head-1', { title: thread, body: '', draft: false })).channel.threadId)
    }
    await w.engine.writeDelayed((await w.engine.beginWrite(threads[0])).id, 'It fails.', 60_000)
    expect(await w.engine.beginWrite(threads[1])).toMatchObject({ content: { title: 'issue-3' } })
  })

  it("invites no reply in a schedule's Channel, where none would reach the Ticket", async () => {
    const w = await open()
    const channel = { source: 'chat', thread: 'room', address: {} }
    await w.send(null, 'Tidy up.', { signal: { type: 'instruction' }, channel })
    const turn = await w.work()
    await w.engine.noteRead(turn.id, 'hub', [{ actor: actorNamed('mallory'), at: w.now }])
    expect(await w.publish(turn)).toBe('held')
    expect(await w.messages()).toEqual([expect.stringMatching(/^room: .*whoever runs me/)])
  })

  describe("the conversation that a schedule's message starts in its Channel", () => {
    async function reported(w, more) {
      const channel = { source: 'chat', thread: 'room', address: {} }
      await w.send(null, 'Tidy up.', { signal: { type: 'instruction' }, channel })
      await w.finish(await w.work(), 'blocked', more)
      const [{ id }] = (await w.writes()).filter(({ content }) => content.type === 'message')
      return () => w.engine.writeSent(id, { thread: { key: 'chat-1' }, address: 'there' })
    }

    it("is the Ticket's own if it asked a question, which a listed person answers there", async () => {
      const w = await open()
      const sent = await reported(w, { question: 'Which folder?' })
      await sent()
      await w.send('mallory', 'All of them', CHAT)
      expect(await w.ticket()).toMatchObject({ needs: 'question' })
      await w.send('alice', 'Only docs', CHAT)
      const turn = await w.work()
      expect([turn.texts, await w.attentions(turn.ticketId)]).toEqual([['All of them', 'Only docs'], []])
      await expect(w.engine.unfollow(turn.id, threadNamed('chat-1'), 'Noise.')).rejects.toThrow('A Ticket keeps')
    })

    it('gives the Ticket an answer that came before the write was recorded', async () => {
      const w = await open()
      const sent = await reported(w, { question: 'Which folder?' })
      await w.send('alice', '@helper only docs', CHAT)
      await sent()
      expect(await w.ticket()).toMatchObject({ stage: 'queued' })
    })

    it('is not its own otherwise', async () => {
      const w = await open()
      const sent = await reported(w, {})
      await sent()
      expect(await w.disposition(await w.send('alice', '@helper why?', CHAT))).toMatchObject({ ticketIds: [] })
    })
  })

  it('gives a short reply to the listed person, whoever else the answer cites', async () => {
    const w = await open({ rules: [TYPOS], cells: { unlistedUnaddressed: 'inferred' } })
    const triggers = [await w.send('alice', '@helper hello', CHAT), await w.send('mallory', 'hi all', CHAT)]
    const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
    await w.engine.decide(evalId, [{ ...IGNORE, ...verdict(false), triggers, reason: 'Greetings.', reply: 'Hello.' }])
    expect(await w.writes()).toMatchObject([{ channel: { address: 'answer to @helper hello' } }])
  })

  it("records a model's or a program's words even when they hold a NUL", async () => {
    const w = await open()
    await w.send('alice', '@helper fix it', CHAT)
    await w.engine.failEval((await w.engine.beginEval(threadNamed('chat-1'))).evalId, 'bad\0 gateway')
    await w.assess('chat-1', () => ({ ...ACCEPT, title: 'Wo\0rk' }))
    const other = await w.send('alice', 'and docs', CHAT)
    const turn = await w.work()
    await w.engine.handBack(turn.id, other, 'Not\0 mine.')
    await w.engine.interruptAssignment(turn.id, { type: 'setup', cause: 'make: \0 failed' })
    await w.engine.raiseProblem({ key: 'model', message: 'bad\0 gateway', fix: 'Wait.' })
    expect(await w.ticket()).toMatchObject({ needs: 'undelivered' })
  })
})
