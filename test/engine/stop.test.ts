import { describe, expect, it } from 'vitest'
import { threadNamed } from '../support/world.ts'
import { ACCEPT, IGNORE, inBothWorlds } from './worlds.ts'

const CONFIRMED = 'issue-1: Stopped. I will do nothing more on this.'
const CHAT = { thread: 'chat-1' }

inBothWorlds((open) => {
  describe('a stop command', () => {
    it.for([
      ['stop', {}],
      ['@helper Stop!', {}],
      ['停止', {}],
      ['unassigned @helper', { kind: 'event', signal: { type: 'stop' } }],
    ])('"%s" is decided by the Gate alone, before any fan-out, and confirmed once', async ([text, more]) => {
      const w = await open()
      await w.ticketThatIs('waiting')
      const stop = await w.send('bob', text, more)
      expect(await w.ticket()).toMatchObject({ state: 'ended', outcome: 'stopped', mandateStatus: 'withdrawn' })
      expect(await w.decisions(stop)).toMatchObject([{ kind: 'stop', evalId: null }])
      expect(await w.disposition(stop)).toMatchObject({ ticketIds: [] })
      expect(await w.messages()).toEqual([CONFIRMED])
    })

    it('discards unread Inputs and unsent writes, and refuses whatever the worker sends afterwards', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.engine.reply(turn.id, 'Working on it.')
      await w.send('alice', 'a detail')
      await w.send('alice', 'stop')
      expect((await w.inputs(turn.ticketId)).map(({ state }) => state)).toEqual(['discarded', 'discarded'])
      expect(await w.messages()).toEqual([CONFIRMED])
      await expect(w.engine.reply(turn.id, 'Still here.')).rejects.toThrow('Assignment is over')
      expect(await w.engine.spendingBar(turn.id)).toBe('over')
    })

    it('stops an ended Ticket too, which then receives nothing', async () => {
      const w = await open()
      await w.ticketThatIs('ended')
      await w.send('alice', 'stop')
      expect((await w.disposition(await w.send('alice', 'go on'))).ticketIds).toEqual([])
      expect(await w.ticket()).toMatchObject({ state: 'ended', outcome: 'completed', mandateStatus: 'withdrawn' })
    })

    it("cancels the Thread's undecided requests, even one being assessed", async () => {
      const w = await open()
      const request = await w.send('alice', '@helper fix it', CHAT)
      const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
      await w.send('alice', '@helper stop', CHAT)
      expect(await w.engine.decide(evalId, [{ ...ACCEPT, triggers: [request], reason: '', rules: [] }])).toEqual({
        status: 'discarded',
      })
      expect(await w.decisions(request)).toMatchObject([{ kind: 'ignore' }])
    })

    it('stops a request that came in the same poll', async () => {
      const w = await open()
      await w.receive([w.event('alice', '@helper fix it'), w.event('alice', 'stop')])
      expect(await w.tickets()).toMatchObject([{ outcome: 'stopped' }])
    })

    it('with nothing to stop goes to the Assessment, and is not accepted as work', async () => {
      const w = await open()
      expect(await w.disposition(await w.send('alice', '@helper stop'))).toMatchObject({ state: 'queued' })
      expect(await w.tickets()).toEqual([])
    })

    it('from a weaker sender, or said to someone else, stops nothing', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      await w.send('mallory', '@helper stop')
      await w.send('lint[bot]', '@helper stop')
      await w.send('alice', '@bob stop')
      expect(await w.ticket()).toMatchObject({ state: 'open' })
    })

    it('from someone explicit only by a cell stops only what they asked for', async () => {
      const w = await open({ cells: { unlistedAddressed: 'explicit' } })
      await w.ticketThatIs('waiting')
      await w.send('mallory', '@helper fix mine', { thread: 'issue-5' })
      await w.send('mallory', '@helper stop')
      await w.send('mallory', '@helper stop', { thread: 'issue-5' })
      expect(await w.tickets()).toMatchObject([{ state: 'open' }, { outcome: 'stopped' }])
    })
  })

  describe('the stop check', () => {
    it('does not delay delivery, and leaves no Decision when it finds no stop', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      const message = await w.send('alice', 'use tabs')
      expect((await w.work()).texts).toEqual(['use tabs'])
      expect(await w.assess('issue-1', () => IGNORE)).toEqual({ status: 'decided' })
      expect(await w.decisions(message)).toEqual([])
    })

    it("is not made for a weaker sender's message", async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      await w.send('mallory', 'please give up')
      expect(await w.engine.beginEval(threadNamed('issue-1'))).toBeUndefined()
    })

    it('stops, and accepts the new work that the same message asks for', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      await w.send('alice', 'forget that; write docs instead')
      await w.assess('issue-1', () => [ACCEPT, { action: 'stop', tickets: [id] }])
      expect(await w.tickets()).toMatchObject([
        { outcome: 'stopped' },
        { stage: 'queued', mandate: { strength: 'explicit' } },
      ])
      expect((await w.work()).texts).toEqual(['forget that; write docs instead'])
    })

    it('does not swallow a request written while it was being made', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      const stop = await w.send('alice', 'never mind')
      const { evalId } = await w.engine.beginEval(threadNamed('issue-1'))
      const later = await w.send('alice', '@helper write docs')
      await w.engine.decide(evalId, [{ action: 'stop', tickets: [id], triggers: [stop], reason: 'Asked.' }])
      expect(await w.disposition(later)).toMatchObject({ state: 'queued' })
    })
  })

  describe('a recalled message', () => {
    const recall = (w) =>
      w.send('alice', 'recalled', { ...CHAT, kind: 'event', signal: { type: 'recall', eventId: 'm1' } })

    it('is not decided', async () => {
      const w = await open()
      const request = await w.send('alice', '@helper fix it', { ...CHAT, id: 'm1' })
      await recall(w)
      expect(await w.decisions(request)).toMatchObject([
        { kind: 'ignore', reason: expect.stringContaining('recalled') },
      ])
    })

    it.for([
      ['withdraws its Ticket if work has not begun', false, 'ended'],
      ['is only context once work has begun', true, 'open'],
    ])('%s', async ([, begun, state]) => {
      const w = await open()
      await w.send('alice', '@helper fix it', { ...CHAT, id: 'm1' })
      await w.assess('chat-1', () => ACCEPT)
      if (begun) await w.work()
      await recall(w)
      expect(await w.ticket()).toMatchObject({ state })
      expect(await w.messages()).toEqual([])
    })

    it('is not checked for stop, which could also accept it as new work', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it', CHAT)
      await w.assess('chat-1', () => ACCEPT)
      const { id } = await w.ticket()
      const message = await w.send('alice', 'forget that; drop the table', { ...CHAT, id: 'm1' })
      const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
      await recall(w)
      await w.engine.decide(evalId, [{ action: 'stop', tickets: [id], triggers: [message], reason: 'Asked.' }])
      expect(await w.ticket()).toMatchObject({ state: 'open' })
      expect(await w.engine.beginEval(threadNamed('chat-1'))).toBeUndefined()
    })

    it.for([
      ['first', ['m1', 'm2']],
      ['second', ['m2', 'm1']],
    ])('that was the %s of a request in two leaves the other to a new Eval', async ([, ids]) => {
      const w = await open()
      const triggers = []
      for (const id of ids) triggers.push(await w.send('alice', `@helper do ${id}`, { ...CHAT, id }))
      const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
      await w.engine.decide(evalId, [{ ...ACCEPT, triggers, reason: 'One request.', rules: [] }])
      await recall(w)
      await w.assess('chat-1', () => ACCEPT)
      expect(await w.tickets()).toMatchObject([{ outcome: 'stopped' }, { triggerId: triggers[ids.indexOf('m2')] }])
      expect((await w.work()).texts).toContain('@helper do m2')
    })
  })

  describe('a stop that arrives late', () => {
    it('does not stop, or reach, a Ticket that was asked for after it was written', async () => {
      const w = await open()
      const stop = w.event('alice', 'stop')
      await w.ticketThatIs('waiting')
      const [{ triggerId }] = await w.receive([stop])
      expect(await w.ticket()).toMatchObject({ stage: 'waiting' })
      expect(await w.disposition(triggerId)).toMatchObject({ state: 'evaluated', ticketIds: [] })
      expect(await w.messages()).toEqual([])
    })

    it('stops the older Ticket of two', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      const stop = w.event('alice', 'stop')
      const request = await w.send('alice', '@helper write docs')
      await w.engine.handBack((await w.work()).id, request, 'Not mine.')
      await w.assess('issue-1', () => ACCEPT)
      await w.receive([stop])
      expect(await w.tickets()).toMatchObject([{ outcome: 'stopped' }, { state: 'open' }])
    })

    it('cancels only the undecided requests that were written before it', async () => {
      const w = await open()
      const older = await w.send('alice', '@helper fix it', CHAT)
      const stop = w.event('alice', '@helper stop', CHAT)
      const newer = await w.send('alice', '@helper write docs', CHAT)
      await w.receive([stop])
      expect([(await w.disposition(older)).state, (await w.disposition(newer)).state]).toEqual(['evaluated', 'queued'])
    })

    it('in other words is narrowed in the same way', async () => {
      const w = await open()
      const stop = w.event('alice', 'never mind')
      const id = await w.ticketThatIs('waiting')
      await w.receive([stop])
      await w.assess('issue-1', () => ({ action: 'stop', tickets: [id] }))
      expect(await w.ticket()).toMatchObject({ state: 'open' })
    })

    it('leaves to Eval a founding message that was written after it', async () => {
      const w = await open()
      const first = await w.send('alice', '@helper fix it', CHAT)
      const stop = w.event('alice', '@helper stop', CHAT)
      const second = await w.send('alice', '@helper fix it on mobile only', CHAT)
      const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
      await w.engine.decide(evalId, [{ ...ACCEPT, triggers: [first, second], reason: 'One request.', rules: [] }])
      await w.receive([stop])
      await w.assess('chat-1', () => ACCEPT)
      expect(await w.tickets()).toMatchObject([{ outcome: 'stopped' }, { triggerId: second }])
    })

    it('is not mistaken for one after the clock was set back', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      w.now -= 3_600_000
      await w.send('alice', 'stop')
      expect(await w.ticket()).toMatchObject({ outcome: 'stopped' })
    })
  })

  describe('an operator', () => {
    it('stops a Ticket, which is confirmed once and cannot be retried', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      await w.engine.stopTicket(id)
      await w.engine.stopTicket(id)
      expect(await w.messages()).toEqual([CONFIRMED])
      await expect(w.engine.retryTicket(id)).rejects.toThrow('withdrawn')
    })

    it('pauses Evals, launches, deliveries and writes, while Sources keep recording', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.send('alice', '@helper queued', { thread: 'issue-4' })
      await w.engine.pause()
      const request = await w.send('alice', '@helper more', { thread: 'issue-5' })
      await w.send('alice', 'a detail')

      expect(await w.engine.beginEval(threadNamed('issue-5'))).toBeUndefined()
      expect(await w.engine.claimAssignment('local')).toBeUndefined()
      expect(await w.engine.offerSteering(turn.id)).toEqual([])
      expect(await w.engine.reply(turn.id, 'Soon.')).toMatchObject({ paused: true, write: { state: 'pending' } })
      expect(await w.engine.beginWrite(threadNamed('issue-1'))).toBeUndefined()
      expect(await w.publish(turn)).toBe('paused')
      expect(await w.finish(turn, 'waiting')).toBeUndefined()

      w.effects.length = 0
      await w.engine.unpause()
      expect(w.effects).toContainEqual({ kind: 'write', key: threadNamed('issue-1') })
      expect(w.effects).toContainEqual({ kind: 'evaluate', key: threadNamed('issue-5') })
      await w.engine.beginEval(threadNamed('issue-5'))
      expect(await w.decisions(request)).toMatchObject([{ kind: 'accept' }])
      expect((await w.work()).texts).toEqual(['a detail', '(publish-released)'])
    })

    it('has paused, and stop still works', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      await w.engine.pause()
      await w.send('alice', 'stop')
      expect(await w.ticket()).toMatchObject({ outcome: 'stopped' })
    })
  })
})
