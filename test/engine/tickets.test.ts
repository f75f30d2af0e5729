import { describe, expect, it } from 'vitest'
import { threadNamed, TYPOS } from '../support/world.ts'
import { ACCEPT, became, ci, inBothWorlds, verdict } from './worlds.ts'

const MINUTE = 60_000

async function working(w) {
  await w.send('alice', '@helper fix it')
  return w.work()
}

inBothWorlds((open) => {
  describe('a Report', () => {
    it.for([
      ['progress', { stage: 'working' }, 0],
      ['waiting', { stage: 'waiting' }, 0],
      ['ready', { state: 'ended', outcome: 'completed' }, 1],
      ['blocked', { stage: 'needs-person', needs: 'blocked' }, 1],
      ['failed', { stage: 'needs-person', needs: 'failed' }, 1],
      ['dropped', { state: 'ended', outcome: 'dropped' }, 1],
    ])('of %s has its effect', async ([status, ticket, messages]) => {
      const w = await open()
      await w.finish(await working(w), status)
      expect(await w.ticket()).toMatchObject(ticket)
      expect(await w.messages()).toHaveLength(messages)
    })

    it('of dropped is silent unless a person asked explicitly', async () => {
      const w = await open({ mode: 'auto', rules: [TYPOS] })
      await w.send('alice', 'a typo')
      await w.assess('issue-1', () => ({ ...ACCEPT, ...verdict(true) }))
      await w.finish(await w.work(), 'dropped')
      expect(await w.messages()).toEqual([])
    })

    it('of blocked holds automatic Inputs until a person writes, and leaves the tools usable', async () => {
      const w = await open()
      const turn = await working(w)
      await w.publish(turn)
      await w.engine.report(turn.id, { status: 'blocked', summary: 'Stuck.' })
      expect(await w.engine.reply(turn.id, 'More on that.')).toMatchObject({ repeated: false })
      await w.finish(turn)
      await w.send(null, 'CI failed', ci('head-1', false))
      expect(await w.ticket()).toMatchObject({ needs: 'blocked' })
      await w.send('alice', 'try again')
      expect((await w.work()).texts).toEqual(['CI failed', 'try again'])
    })

    it('with a question makes an Attention, asked in the conversation and cleared by an answer there', async () => {
      const w = await open()
      await w.finish(await working(w), 'waiting', { question: 'Tabs or spaces?' })
      expect(await w.messages()).toEqual(['issue-1: Tabs or spaces?'])
      await w.send('mallory', 'spaces, surely')
      expect(await w.ticket()).toMatchObject({ stage: 'needs-person', needs: 'question' })
      await w.send('bob', 'tabs')
      expect(await w.ticket()).toMatchObject({ stage: 'queued' })
    })

    it("with a question is also answered by an operator's text, and free text makes no Attention", async () => {
      const w = await open()
      const turn = await working(w)
      await w.finish(turn, 'waiting', { question: 'Tabs or spaces?' })
      await w.engine.tellTicket(turn.ticketId, 'Tabs.')
      await w.finish(await w.work(), 'waiting', { summary: 'I am waiting for a person. Anyone?' })
      expect(await w.ticket()).toMatchObject({ stage: 'waiting' })
    })

    it('that is missing prompts the Executor once, and then the Ticket needs a person', async () => {
      const w = await open()
      const second = await w.finish(await working(w))
      expect(second.texts).toEqual(['(unanswered)'])
      expect(await w.finish(second)).toBeUndefined()
      expect(await w.ticket()).toMatchObject({ stage: 'needs-person', needs: 'unanswered' })
    })

    it('that is missing counts as waiting once the request has an answer', async () => {
      const w = await open()
      const turn = await working(w)
      await w.engine.reply(turn.id, 'It is in parser.ts.')
      expect(await w.finish(turn)).toBeUndefined()
      expect(await w.ticket()).toMatchObject({ stage: 'waiting', report: 'waiting' })
    })
  })

  describe('a Ticket with a pull request', () => {
    it.for(['merged', 'closed'])('stays open in review, and ends when it is %s', async (state) => {
      const w = await open()
      await w.ticketThatIs('in review')
      expect(await w.ticket()).toMatchObject({ stage: 'needs-person', needs: 'review' })
      await w.send('alice', state, became(state))
      expect(await w.ticket()).toMatchObject({ state: 'ended', outcome: state, stage: null })
    })

    it('ends only after the turn in progress and unread messages from people', async () => {
      const w = await open()
      const turn = await working(w)
      await w.publish(turn)
      await w.send('alice', 'merged', became('merged'))
      await w.send('mallory', 'a late question', { thread: 'pull-2' })
      const next = await w.finish(turn, 'waiting')
      expect(next.texts).toContain('a late question')
      expect(await w.ticket()).toMatchObject({ state: 'open' })
      await w.finish(next)
      expect(await w.ticket()).toMatchObject({ outcome: 'merged' })
    })

    it('takes no notice of a stale event', async () => {
      const w = await open()
      await w.ticketThatIs('in review')
      const closed = w.event('alice', 'closed', became('closed'))
      const again = w.event('alice', 'closed', became('closed'))
      await w.receive([closed, w.event('alice', 'reopened', became('open')), again])
      expect(await w.ticket()).toMatchObject({ state: 'open' })
    })

    it('tells a chat that asked for the work when it is ready, and once when it merges', async () => {
      const w = await open()
      await w.send('alice', '@helper 修一下', { thread: 'chat-1' })
      await w.assess('chat-1', () => ACCEPT)
      const turn = await w.work()
      await w.publish(turn)
      await w.send('bob', 'quick review', { thread: 'pull-2' })
      await w.finish(await w.finish(turn, 'waiting'), 'ready')
      await w.send('alice', 'merged', became('merged'))
      await w.send('alice', '谢谢', { thread: 'chat-1' })
      await w.finish(await w.work(), 'waiting')
      expect(await w.messages()).toEqual([
        'chat-1: It is ready.\n\nhttps://hub.test/pull-2',
        'chat-1: 拉取请求已合并： https://hub.test/pull-2',
      ])
    })

    it('once resumed, ends again with its earlier outcome unless it publishes, which goes to a fresh branch', async () => {
      const w = await open()
      await w.ticketThatIs('in review')
      const { branch } = await w.ticket()
      await w.send('alice', 'merged', became('merged'))
      await w.send('alice', 'thanks')
      await w.finish(await w.work(), 'waiting')
      expect(await w.ticket()).toMatchObject({ outcome: 'merged' })

      await w.send('alice', 'one more change')
      const turn = await w.work()
      await w.publish(turn, 'head-2', 'pull-3')
      await w.finish(turn, 'ready')
      expect(await w.ticket()).toMatchObject({ needs: 'review', branch: `${branch}-2`, heads: ['head-2'] })
    })

    it('needs a person when the platform refuses to open it', async () => {
      const w = await open()
      const turn = await working(w)
      await w.engine.clearToPush(turn.id, 'head-1')
      const write = await w.engine.pushed(turn.id, 'head-1', { title: 'Fix', body: '', draft: false })
      await w.finish(turn, 'ready')
      await w.engine.beginWrite(write.channel.threadId)
      await w.engine.writeRejected(write.id, 'The repository is archived.')
      expect(await w.ticket()).toMatchObject({ state: 'open', needs: 'undelivered' })
    })
  })

  describe('an Assignment', () => {
    it('that was replaced by a retry is refused, and its unread Inputs go to the next', async () => {
      const w = await open()
      const first = await working(w)
      await w.engine.sessionOpened(first.id, { id: 'session-1', agent: 'dsh' })
      await w.engine.retryTicket(first.ticketId)
      await expect(w.engine.report(first.id, { status: 'ready', summary: 'Done.' })).rejects.toThrow(
        'Assignment is over',
      )
      const second = await w.work()
      expect(second.texts).toEqual(['@helper fix it', '(retried)'])
      expect(second.deliveries[0].input.repeated).toBe(true)
      expect(await w.ticket()).toMatchObject({ session: { id: 'session-1' } })
    })

    it('is replaced after a restart, with a note, and what it repeats is written once', async () => {
      const w = await open()
      const first = await working(w)
      const request = first.deliveries[0].trigger.id
      await w.engine.acknowledge(first.id, request, 'On it.')
      await w.engine.reply(first.id, 'Found it.')
      await w.restart()
      const second = await w.work()
      expect(second.texts).toEqual(['@helper fix it', '(restarted)'])
      expect(await w.engine.acknowledge(second.id, request, 'On it, again.')).toMatchObject({ repeated: true })
      expect(await w.engine.reply(second.id, 'Found it.')).toMatchObject({ repeated: true })
      expect(await w.messages()).toEqual(['issue-1: On it.', 'issue-1: Found it.'])
    })

    it('that was cut off after its Report is not run again', async () => {
      const w = await open()
      await w.engine.report((await working(w)).id, { status: 'ready', summary: 'Done.' })
      await w.restart()
      expect(await w.ticket()).toMatchObject({ outcome: 'completed' })
    })

    it('whose agent dies is restarted, and the third time in a row a person is asked', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      for (const stage of ['queued', 'queued', 'needs-person']) {
        await w.engine.interruptAssignment((await w.work()).id, { type: 'crash', cause: 'Out of memory.' })
        expect(await w.ticket()).toMatchObject({ stage })
      }
      await w.engine.retryTicket((await w.ticket()).id)
      expect((await w.work()).texts).toEqual(['@helper fix it', '(restarted)', '(retried)'])
    })

    it("for a person's follow-up goes ahead of new launches", async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      await w.send('alice', '@helper new work', { thread: 'issue-5' })
      await w.send('alice', 'a follow-up')
      expect((await w.work()).ticketId).toBe(id)
    })

    it('is claimed once, however many ask at the same time', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      const claims = await Promise.all(['a', 'b', 'c'].map((node) => w.engine.claimAssignment(node)))
      expect(claims.filter(Boolean)).toHaveLength(1)
    })
  })

  describe('an Input', () => {
    it('of explicit Strength steers a running turn, and is read only once it was taken in', async () => {
      const w = await open()
      const turn = await working(w)
      await w.send('alice', 'taken in')
      await w.send('mallory', 'never interrupts')
      const offered = await w.engine.offerSteering(turn.id)
      expect(offered.map(({ trigger }) => trigger.text)).toEqual(['taken in'])
      await w.engine.steeringTaken(turn.id, [offered[0].input.id])
      await w.send('alice', 'came too late')
      await w.engine.offerSteering(turn.id)
      expect((await w.finish(turn, 'ready')).texts).toEqual(['never interrupts', 'came too late'])
    })

    it('for each of the twelve comments of a review is delivered in one turn', async () => {
      const w = await open()
      await w.ticketThatIs('in review')
      await w.receive(
        Array.from({ length: 12 }, (_, n) => w.event('bob', `nit ${n}`, { thread: 'pull-2', also: [`review-${n}`] })),
      )
      expect((await w.work()).texts).toHaveLength(12)
    })

    it.for([
      ['failed CI on its head', 'ready', null, ci('head-1', false), 'queued'],
      ["failed CI on someone else's head", 'ready', null, ci('other', false), 'needs-person'],
      ['passed CI that it is waiting for', 'waiting', null, ci('head-1', true), 'queued'],
      ['passed CI after ready', 'ready', null, ci('head-1', true), 'needs-person'],
      ['a listed bot', 'waiting', 'lint[bot]', {}, 'queued'],
      ['another bot', 'waiting', 'other[bot]', {}, 'waiting'],
      ['an event', 'waiting', 'alice', { kind: 'event' }, 'waiting'],
      ["a weaker sender's bare +1", 'waiting', 'mallory', { text: '👍' }, 'waiting'],
    ])('that is %s leaves a Ticket that reported %s at the right stage', async ([, status, from, more, stage]) => {
      const w = await open()
      const turn = await working(w)
      await w.publish(turn)
      await w.finish(turn, status)
      await w.send(from, more.text ?? 'news', more)
      expect(await w.ticket()).toMatchObject({ stage })
      await w.send('alice', 'well?')
      expect((await w.work()).texts).toEqual([more.text ?? 'news', 'well?'])
    })

    it('from weaker people starts a turn at most every ten minutes, together', async () => {
      const w = await open()
      const id = await w.ticketThatIs('waiting')
      await w.send('mallory', 'one')
      await w.finish(await w.work())
      const dueAt = w.now + 10 * MINUTE
      await w.send('mallory', 'two')
      await w.send('trudy', 'three')
      expect(await w.ticket()).toMatchObject({ stage: 'waiting' })
      expect(w.effects.filter(({ kind }) => kind === 'wake')).toEqual([{ kind: 'wake', key: id, runAt: dueAt }])
      w.now = dueAt
      await w.engine.wakeTicket(id)
      expect((await w.work()).texts).toEqual(['two', 'three'])
    })
  })

  describe('the outbox', () => {
    it('records a write as being sent before it is, so that after a crash the attempt is doubtful', async () => {
      const w = await open()
      await w.send('alice', '@helper fix it')
      expect(await w.engine.beginWrite(threadNamed('issue-1'))).toMatchObject({ attempts: 1, cutShort: false })
      await w.restart()
      expect(await w.engine.beginWrite(threadNamed('issue-1'))).toMatchObject({ attempts: 2, cutShort: true })
    })

    it('keeps the order behind a delayed write, and goes past a rejected one', async () => {
      const w = await open()
      await w.engine.reply((await working(w)).id, 'Second.')
      const thread = threadNamed('issue-1')
      const receipt = await w.engine.beginWrite(thread)
      await w.engine.writeDelayed(receipt.id, 'Rate limited.', MINUTE)
      expect(await w.engine.beginWrite(thread)).toBeUndefined()
      expect(w.effects.at(-1)).toEqual({ kind: 'write', key: thread, runAt: w.now + MINUTE })
      w.now += MINUTE
      await w.engine.writeRejected((await w.engine.beginWrite(thread)).id, 'Locked.')
      expect(await w.engine.beginWrite(thread)).toMatchObject({ content: { text: 'Second.' } })
    })
  })
})
