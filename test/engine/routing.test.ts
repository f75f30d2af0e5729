import { describe, expect, it } from 'vitest'
import { triggerIdOf } from '../../src/domain/ids.ts'
import { findPosition } from '../../src/store/queries/positions.ts'
import { correlatedThreads } from '../../src/store/queries/threads.ts'
import { findFiltered } from '../../src/store/queries/triggers.ts'
import { policyWith, threadNamed, TYPOS } from '../support/world.ts'
import { ACCEPT, became, ci, IGNORE, inBothWorlds, verdict } from './worlds.ts'

inBothWorlds((open) => {
  describe('a Trigger', () => {
    it('makes one Ticket however often, and however concurrently, it arrives', async () => {
      const w = await open()
      const event = w.event('alice', '@helper fix it')
      const results = await Promise.all([1, 2, 3, 4].map(() => w.receive([event])))
      expect(results.map(([{ status }]) => status).sort((a, b) => a.localeCompare(b))).toEqual([
        'duplicate',
        'duplicate',
        'duplicate',
        'stored',
      ])
      expect(await w.tickets()).toHaveLength(1)
    })

    it('is committed with the read position that covers it, or not at all', async () => {
      const w = await open()
      await w.receive([w.event('alice', 'one')], { cursor: 1 })
      const request = w.event('alice', '@helper two')
      await expect(w.receive([request], { cursor: 2n })).rejects.toThrow('BigInt')
      expect(await findPosition(w.store.db, 'hub', 'cursor')).toBe(1)
      expect(await w.tickets()).toEqual([])
    })

    it('that was filtered leaves its id and the reason, and may still arrive later', async () => {
      const w = await open()
      const event = w.event('alice', '@helper fix it')
      await w.receive([{ ...event, filtered: 'another repository' }])
      const filtered = await findFiltered(w.store.db, triggerIdOf('hub', event.id))
      expect(filtered.reason).toBe('another repository')
      expect(JSON.stringify(filtered)).not.toContain('fix it')
      expect(await w.receive([event])).toMatchObject([{ status: 'stored' }])
    })

    it('loses the characters that no reader sees', async () => {
      const w = await open()
      await w.send('alice', '@helper fix\u{e0041}\u200b it\0\r\n👩‍💻')
      expect((await w.ticket()).mandate.scope).toBe('@helper fix it\n👩‍💻')
    })

    it('on several Threads correlates them, which routes nothing', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      await w.send('lint[bot]', 'inline', { also: ['review-9'] })
      expect(await correlatedThreads(w.store.db, threadNamed('review-9'))).toEqual([threadNamed('issue-1')])
      expect((await w.disposition(await w.send('alice', 'aside', { thread: 'review-9' }))).ticketIds).toEqual([])
    })
  })

  describe('fan-out', () => {
    it('reaches every open Ticket on the Thread, whoever sent it', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      for (const from of ['alice', 'mallory', 'other[bot]', null]) {
        expect((await w.disposition(await w.send(from, 'news'))).ticketIds).toEqual([id])
      }
    })

    it("gives a person's message to its Ticket and takes no Eval for new work, while a bot's is also evaluated", async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      expect(await w.disposition(await w.send('other[bot]', 'report'))).toMatchObject({ state: 'evaluated' })
      expect(await w.disposition(await w.send('alice', '@helper and more'))).toMatchObject({
        state: 'fanned-out',
        decisionIds: [],
      })
      expect(await w.tickets()).toHaveLength(1)
    })

    it('to a Ticket that merely watches swallows no request and gives no instruction', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.engine.follow(turn.id, 'hub', { key: 'issue-7' })
      const request = await w.send('bob', '@helper something else', { thread: 'issue-7' })
      expect((await w.inputs(turn.ticketId)).at(-1)).toMatchObject({ owned: false, instructs: false })
      expect(await w.disposition(request)).toMatchObject({ state: 'queued', ticketIds: [turn.ticketId] })
    })

    it('routes again what was still queued when a Ticket is accepted', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it', { thread: 'chat-1' })
      const batch = await w.engine.beginEval(threadNamed('chat-1'))
      await w.send('alice', 'a detail', { thread: 'chat-1' })
      await w.send('mallory', 'me too', { thread: 'chat-1' })
      await w.engine.decide(batch.evalId, [
        { ...ACCEPT, triggers: [batch.candidates[0].trigger.id], reason: '', rules: [] },
      ])
      expect((await w.work()).texts).toEqual(['@helper fix it', 'a detail', 'me too'])
    })

    it('makes one Ticket of an assignment and a mention that come at once', async () => {
      const w = await open()
      const subject = { title: 'Parser fails', text: 'On empty input.' }
      await w.receive([
        w.event('alice', 'assigned @helper', { kind: 'event', subject }),
        w.event('alice', '@helper please'),
      ])
      expect(await w.tickets()).toMatchObject([
        { title: 'Parser fails', mandate: { scope: 'Parser fails\n\nOn empty input.' } },
      ])
      expect((await w.work()).texts).toHaveLength(2)
    })

    it("catches up a pull request's events that outran the answer to opening it", async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.engine.clearToPush(turn.id, 'head-1')
      const write = await w.engine.pushed(turn.id, 'head-1', { title: 'Fix', body: '', draft: false })
      await w.send(null, 'CI failed', ci('head-1', false))
      await w.engine.writeSent(write.id, { thread: { key: 'pull-2' }, address: null })
      expect((await w.finish(turn, 'ready')).texts).toEqual(['CI failed'])
    })
  })

  describe('resume', () => {
    it("follows a person's message, under the same Mandate and with no Decision", async () => {
      const w = await open()
      await w.ticketThatIs('ended')
      const before = await w.ticket()
      const message = await w.send('bob', 'one more thing')
      expect(await w.tickets()).toMatchObject([{ state: 'open', mandate: before.mandate }])
      expect(await w.decisions(message)).toEqual([])
      expect((await w.work()).texts).toEqual(['(resumed)', 'one more thing'])
    })

    it("never follows a bot, CI, an edit, an event or a weaker sender's +1", async () => {
      const w = await open()
      const id = await w.ticketThatIs('ended')
      await w.send('lint[bot]', '@helper look')
      await w.send(null, 'CI failed', { signal: { type: 'ci', head: 'head-1', passed: false } })
      await w.send('alice', 'reworded', { kind: 'edit' })
      await w.send('alice', 'labelled', { kind: 'event' })
      await w.send('mallory', '+1')
      expect(await w.ticket()).toMatchObject({ state: 'ended' })
      expect(await w.inputs(id)).toHaveLength(1)
    })

    it('follows an edit that newly addresses the agent', async () => {
      const w = await open()
      await w.ticketThatIs('ended')
      await w.send('alice', 'reworded @helper', { kind: 'edit' })
      expect(await w.ticket()).toMatchObject({ state: 'open' })
    })

    it('works on the Thread of a merged pull request', async () => {
      const w = await open()
      await w.ticketThatIs('in review')
      await w.send('alice', 'merged', became('merged'))
      await w.send('alice', 'why this way?', { thread: 'pull-2' })
      expect(await w.ticket()).toMatchObject({ state: 'open' })
    })

    it('picks the Ticket replied to, or else the newest if none is open', async () => {
      const w = await open()
      const first = await w.ticketThatIs('waiting', { id: 'first-request' })
      const other = await w.send('alice', 'another matter')
      const turn = await w.work()
      await w.engine.handBack(turn.id, other, 'Not mine.')
      await w.finish(turn, 'ready')
      await w.assess('issue-1', () => ACCEPT)
      await w.finish(await w.work(), 'ready')
      const [, second] = await w.tickets()

      expect((await w.disposition(await w.send('alice', 'and?'))).ticketIds).toEqual([second.id])
      expect((await w.disposition(await w.send('alice', 'and then?'))).ticketIds).toEqual([second.id])
      const reply = await w.send('alice', 'about the first', { repliesTo: 'first-request' })
      expect(new Set((await w.disposition(reply)).ticketIds)).toEqual(new Set([first, second.id]))
    })

    it('revokes the Mandate when its sender is no longer allowed, and the message goes to Eval', async () => {
      const w = await open()
      await w.ticketThatIs('ended')
      await w.engine.adoptPolicy(policyWith({ allowed: ['bob'] }))
      const message = await w.send('bob', '@helper go on')
      expect(await w.ticket()).toMatchObject({ state: 'ended', mandateStatus: 'revoked' })
      expect(await w.disposition(message)).toMatchObject({ state: 'queued', ticketIds: [] })
    })

    it('revokes it when the Source no longer listens there, and the Thread is then not its own', async () => {
      const w = await open()
      await w.ticketThatIs('ended')
      w.listening = false
      const [decision] = await w.decisions(await w.send('alice', 'go on'))
      expect(await w.ticket()).toMatchObject({ mandateStatus: 'revoked' })
      expect(decision).toMatchObject({ kind: 'ignore', triggers: [{ row: 'listed-unaddressed' }] })
    })

    it.for([
      ['the mode is no longer auto', { mode: 'observe', rules: [TYPOS] }],
      ['its rule is disabled', { mode: 'auto', rules: [{ ...TYPOS, enabled: false }] }],
    ])('revokes an inferred Mandate when %s', async ([, changed]) => {
      const w = await open({ mode: 'auto', rules: [TYPOS] })
      await w.send('alice', 'there is a typo')
      await w.assess('issue-1', () => ({ ...ACCEPT, ...verdict(true) }))
      await w.finish(await w.work(), 'ready')
      await w.engine.adoptPolicy(policyWith(changed))
      await w.send('alice', 'another')
      expect(await w.ticket()).toMatchObject({ state: 'ended', mandateStatus: 'revoked' })
    })
  })

  describe('a hand-back', () => {
    async function handedBack(w) {
      const id = await w.ticketThatIs('waiting')
      const message = await w.send('alice', 'also rewrite the docs')
      const turn = await w.work()
      await w.engine.handBack(turn.id, message, 'Outside the scope.')
      return { id, message, turn }
    }

    it('goes to Eval with its reason, and happens once', async () => {
      const w = await open()
      const { id, message, turn } = await handedBack(w)
      await expect(w.engine.handBack(turn.id, message, 'Again.')).rejects.toThrow('already handed back')
      const { candidates } = await w.engine.beginEval(threadNamed('issue-1'))
      expect(candidates).toMatchObject([
        { purpose: 'work', handBacks: [{ ticketId: id, reason: 'Outside the scope.' }] },
      ])
    })

    it('cannot be attached to the Ticket that handed it back', async () => {
      const w = await open()
      const { id } = await handedBack(w)
      expect(await w.assess('issue-1', () => ({ action: 'attach', ticket: id }))).toMatchObject({ status: 'objected' })
    })

    it('goes to Eval only once no Ticket owns the message any more', async () => {
      const w = await open()
      const { turn } = await handedBack(w)
      await w.assess('issue-1', () => ACCEPT)
      const second = await w.work()
      const message = await w.send('alice', 'a third matter')
      await w.assess('issue-1', () => IGNORE)
      await w.engine.handBack(turn.id, message, 'Not mine.')
      expect(await w.disposition(message)).toMatchObject({ state: 'fanned-out' })
      await w.engine.handBack(second.id, message, 'Nor mine.')
      expect(await w.disposition(message)).toMatchObject({ state: 'queued', handBacks: [{}, {}] })
    })

    it('is refused for the message that founded the Ticket', async () => {
      const w = await open()
      const request = await w.send('alice', '@helper fix it')
      await expect(w.engine.handBack((await w.work()).id, request, 'No.')).rejects.toThrow('report `dropped`')
    })
  })

  describe('dropping', () => {
    it("by an Executor spares the starting Thread and the pull request's", async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const turn = await w.work()
      await w.publish(turn)
      for (const thread of ['issue-1', 'pull-2']) {
        await expect(w.engine.unfollow(turn.id, threadNamed(thread), 'Noise.')).rejects.toThrow('keeps the Thread')
      }
    })

    it('by an Executor hands back the messages that it owned there', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      const message = await w.send('alice', '@helper see issue 1', { thread: 'chat-1' })
      await w.assess('chat-1', () => ({ action: 'attach', ticket: id }))
      await w.engine.unfollow((await w.work()).id, threadNamed('chat-1'), 'Another matter.')
      expect(await w.disposition(message)).toMatchObject({
        state: 'queued',
        handBacks: [{ reason: 'Another matter.' }],
      })
    })

    it('by a person takes every Subscription, and what was unread goes to Eval', async () => {
      const w = await open()
      await w.ticketThatIs('waiting')
      const unread = await w.send('alice', '@helper a new matter')
      expect(await w.engine.dropSubscriptions(threadNamed('issue-1'))).toBe(1)
      expect(await w.decisions(unread)).toMatchObject([{ kind: 'accept' }])
      expect(await w.tickets()).toMatchObject([{ stage: 'waiting' }, { stage: 'queued' }])
    })
  })
})
