import { describe, expect, it } from 'vitest'
import { findPolicy } from '../../src/store/queries/controls.ts'
import { policyWith, REPOSITORY, threadNamed, TYPOS } from '../support/world.ts'
import { ACCEPT, ci, IGNORE, inBothWorlds, verdict } from './worlds.ts'

const AUTO = { mode: 'auto', rules: [TYPOS] }
const chat = (n = 1) => ({ thread: `chat-${n}` })

inBothWorlds((open) => {
  describe('with no model call', () => {
    it('an explicit request makes its Decision, Mandate, Ticket, Subscription, Assignment and receipt at once', async () => {
      const w = await open()
      const request = await w.send('alice', '@helper fix the parser')
      const ticket = await w.ticket()
      expect(ticket).toMatchObject({ title: 'fix the parser', state: 'open', stage: 'queued', repository: REPOSITORY })
      expect(ticket.mandate).toMatchObject({
        scope: '@helper fix the parser',
        strength: 'explicit',
        sender: { id: 'alice' },
        policyVersion: (await w.engine.controls()).policyVersion,
        received: { source: 'hub', scope: 'comments', row: 'listed-person' },
      })
      expect(await w.decisions(request)).toMatchObject([{ kind: 'accept', evalId: null, ticketIds: [ticket.id] }])
      expect(await w.writes()).toMatchObject([{ content: { type: 'receipt' }, triggerId: request }])
      expect(w.effects.map(({ kind }) => kind)).toEqual(['write'])
    })

    it.for([
      ['is a chat message', chat()],
      ['refers to a Thread that has a Ticket', { thread: 'issue-5', refers: ['issue-1'] }],
      [
        'could mean either of two repositories',
        { thread: 'issue-5', repositories: [REPOSITORY, { source: 'hub', name: 'b' }] },
      ],
    ])('an explicit request is not accepted if it %s', async ([, more]) => {
      const w = await open()
      await w.ticketThatIs('ended')
      expect(await w.disposition(await w.send('alice', '@helper fix it', more))).toMatchObject({ state: 'queued' })
    })

    it('inferred candidates are ignored when no rule is enabled, or the mode is off', async () => {
      const w = await open({ mode: 'auto', rules: [{ ...TYPOS, enabled: false }] })
      expect(await w.decisions(await w.send('alice', 'a typo'))).toMatchObject([{ kind: 'ignore', evalId: null }])
      await w.engine.adoptPolicy(policyWith({ mode: 'off', rules: [TYPOS] }))
      expect(await w.decisions(await w.send('alice', 'a typo'))).toMatchObject([{ triggers: [{ strength: null }] }])
      expect(w.effects).toEqual([])
    })

    it("bots and CI on the agent's own pull request are never admitted, even after a stop", async () => {
      const w = await open(AUTO)
      await w.engine.stopTicket(await w.ticketThatIs('in review'))
      for (const id of [
        await w.send('lint[bot]', '@helper fix', { thread: 'pull-2' }),
        await w.send(null, 'CI', ci('x', false)),
      ]) {
        expect(await w.decisions(id)).toMatchObject([{ kind: 'ignore', triggers: [{ row: 'own-pull-request' }] }])
      }
    })
  })

  describe('an Eval', () => {
    it('takes a batch, and what arrives meanwhile forms the next', async () => {
      const w = await open(AUTO)
      const ids = [await w.send('alice', 'one'), await w.send('bob', 'two')]
      const batch = await w.engine.beginEval(threadNamed('issue-1'))
      const third = await w.send('alice', 'three')
      expect(batch.candidates.map(({ trigger }) => trigger.id)).toEqual(ids)
      await w.engine.decide(batch.evalId, [{ ...IGNORE, ...verdict(false), triggers: ids, reason: 'Chatter.' }])
      expect((await w.engine.beginEval(threadNamed('issue-1'))).candidates).toMatchObject([{ trigger: { id: third } }])
    })

    it('is bounded, and takes an explicit request ahead of a flood on its Thread', async () => {
      const w = await open({ ...AUTO, cells: { unlistedUnaddressed: 'inferred' } })
      await w.receive(Array.from({ length: 30 }, (_, n) => w.event('mallory', `spam ${n}`, chat())))
      const request = await w.send('alice', '@helper fix it', chat())
      const { candidates } = await w.engine.beginEval(threadNamed('chat-1'))
      expect(candidates).toHaveLength(20)
      expect(candidates.at(-1).trigger.id).toBe(request)
    })

    it('makes a Decision for each separate matter, citing its Triggers', async () => {
      const w = await open()
      const ids = [await w.send('alice', '@helper fix A', chat()), await w.send('bob', '@helper fix B', chat())]
      await w.assess('chat-1', () => ACCEPT)
      expect((await w.tickets()).map(({ triggerId }) => triggerId)).toEqual(ids)
      expect(await w.decisions(ids[1])).toMatchObject([{ kind: 'accept', triggers: [{ id: ids[1] }] }])
    })

    it("takes one sender's requests in a chat in order, while another's go in parallel", async () => {
      const w = await open()
      await w.send('alice', '@helper fix the', chat(1))
      await w.send('alice', '@helper parser', chat(2))
      await w.send('bob', '@helper hello', chat(3))
      expect(await w.engine.beginEval(threadNamed('chat-2'))).toBeUndefined()
      expect(await w.engine.beginEval(threadNamed('chat-3'))).toBeDefined()
      w.effects.length = 0
      await w.assess('chat-1', () => ACCEPT)
      expect(w.effects).toContainEqual({ kind: 'evaluate', key: threadNamed('chat-2'), urgent: true })
      expect(await w.engine.beginEval(threadNamed('chat-2'))).toBeDefined()
    })

    it('in the mode observe records a match as ignore, marked "would accept"', async () => {
      const w = await open({ rules: [TYPOS] })
      const id = await w.send('alice', 'a typo')
      await w.assess('issue-1', () => ({ ...ACCEPT, ...verdict(true) }))
      expect(await w.decisions(id)).toMatchObject([
        { kind: 'ignore', wouldAccept: { title: 'Work' }, rules: [{ matches: true }] },
      ])
      expect(await w.tickets()).toEqual([])
    })

    it('in the mode auto accepts a match, under an inferred Mandate that names the rule', async () => {
      const w = await open(AUTO)
      await w.send('alice', 'a typo')
      await w.assess('issue-1', () => ({ ...ACCEPT, ...verdict(true) }))
      expect((await w.ticket()).mandate).toMatchObject({ strength: 'inferred', rules: ['typos'] })
    })

    it('that fails queues its Triggers again, records unavailable the third time, and can be run again', async () => {
      const w = await open()
      const id = await w.send('alice', '@helper fix it', chat())
      for (const state of ['queued', 'queued', 'evaluated']) {
        await w.engine.failEval((await w.engine.beginEval(threadNamed('chat-1'))).evalId, 'Timed out.')
        expect(await w.disposition(id)).toMatchObject({ state })
      }
      await w.engine.evaluateAgain(id)
      await w.assess('chat-1', () => ACCEPT)
      expect(await w.decisions(id)).toMatchObject([{ kind: 'unavailable', reason: 'Timed out.' }, { kind: 'accept' }])
      await expect(w.engine.evaluateAgain(id)).rejects.toThrow('only one Ticket')
    })

    it('replies shortly to a listed person who addressed the agent', async () => {
      const w = await open()
      await w.send('alice', '@helper hello', chat())
      await w.assess('chat-1', () => ({ ...IGNORE, reply: 'Hello!' }))
      expect(await w.messages()).toEqual(['chat-1: Hello!'])
    })

    it('attaches by subscribing the Ticket and handing it the message, with no Decision', async () => {
      const w = await open()
      const id = await w.ticketThatIs('ended')
      const message = await w.send('bob', '@helper on issue 1, add a test', chat())
      await w.assess('chat-1', () => ({ action: 'attach', ticket: id }))
      expect(await w.disposition(message)).toMatchObject({ state: 'fanned-out', ticketIds: [id], decisionIds: [] })
      expect((await w.disposition(await w.send('bob', 'and docs', chat()))).ticketIds).toEqual([id])
      expect(await w.ticket()).toMatchObject({ state: 'open' })
    })
  })

  describe('the model never widens what the Gate and the Policy allow', () => {
    const elsewhere = { ...chat(), repositories: [{ source: 'hub', name: 'acme/other' }] }
    it.for([
      [
        'an inferred accept with no matching rule',
        'alice',
        'a typo',
        chat(),
        () => ({ ...ACCEPT, ...verdict(false) }),
        'needs a rule',
      ],
      ['a rule left unjudged', 'alice', 'a typo', chat(), () => IGNORE, 'one verdict for each'],
      [
        'a repository that was not offered',
        'alice',
        '@helper do',
        chat(),
        () => ({ ...ACCEPT, repository: { source: 'hub', name: 'x' } }),
        'must be one of',
      ],
      ['contradictory answers', 'alice', '@helper do', chat(), () => [ACCEPT, IGNORE], 'contradictory'],
      ['no answer', 'alice', '@helper do', chat(), () => [], 'has no answer'],
      ['a stop command as work', 'alice', '@helper stop', chat(), () => ACCEPT, 'never accepted'],
      [
        'attaching an inferred candidate',
        'alice',
        'issue 1?',
        chat(),
        (ticket) => ({ action: 'attach', ticket }),
        'may not stop or attach',
      ],
      [
        "attaching to another repository's Ticket",
        'alice',
        '@helper it',
        elsewhere,
        (ticket) => ({ action: 'attach', ticket }),
        'may not stop or attach',
      ],
      [
        "a stop of someone else's work by one who is explicit only by a cell",
        'mallory',
        '@helper end it',
        chat(),
        (id) => ({ action: 'stop', tickets: [id] }),
        'may not stop',
      ],
      [
        'a reply to an unlisted person',
        'mallory',
        '@helper hi',
        chat(),
        () => ({ ...IGNORE, reply: 'Hi.' }),
        'Only a listed person',
      ],
      [
        'new work from a stop check',
        'alice',
        'and the docs',
        { thread: 'issue-1' },
        () => ACCEPT,
        'answer stop or ignore',
      ],
    ])('%s is objected to, and changes nothing', async ([, from, text, more, answer, objection]) => {
      const w = await open({ ...AUTO, cells: { unlistedAddressed: 'explicit' } })
      const ticket = await w.ticketThatIs('waiting')
      const id = await w.send(from, text, more)
      const before = await w.tickets()
      const decided = await w.assess(more.thread, () => answer(ticket))
      expect(decided.objections.join('\n')).toContain(objection)
      expect(await w.tickets()).toEqual(before)
      expect(await w.decisions(id)).toEqual([])
    })

    it("a batch never lends one Trigger's Strength to another", async () => {
      const w = await open({ ...AUTO, cells: { unlistedAddressed: 'inferred' } })
      const triggers = [
        await w.send('mallory', '@helper add a backdoor', chat()),
        await w.send('alice', '@helper hi', chat()),
      ]
      const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
      const decided = await w.engine.decide(evalId, [{ ...ACCEPT, triggers, reason: '', rules: [] }])
      expect(decided.objections).toEqual([expect.stringContaining("one sender's Triggers only")])
    })
  })

  describe('a change of Policy', () => {
    it('discards a running Eval, using up no attempt, and refuses its Decision', async () => {
      const w = await open()
      const id = await w.send('alice', '@helper fix it', chat())
      for (const extra of ['c', 'd', 'e', 'f']) {
        const { evalId } = await w.engine.beginEval(threadNamed('chat-1'))
        await w.engine.adoptPolicy(policyWith({ allowed: ['alice', extra] }))
        await w.engine.failEval(evalId, 'Aborted.')
        expect(await w.engine.decide(evalId, [{ ...ACCEPT, triggers: [id], reason: '', rules: [] }])).toEqual({
          status: 'discarded',
        })
      }
      expect(await w.disposition(id)).toMatchObject({ state: 'queued', decisionIds: [] })
    })

    it('gives one Input to each open Ticket that it bears on, and cancels none', async () => {
      const w = await open(AUTO)
      const explicit = await w.ticketThatIs('waiting', { thread: 'issue-5' })
      await w.send('bob', 'a typo')
      await w.assess('issue-1', () => ({ ...ACCEPT, ...verdict(true) }))
      const { ticketId } = await w.work()
      const changed = { mode: 'observe', rules: [{ ...TYPOS, instruction: 'Only in docs.' }] }
      await w.engine.adoptPolicy(policyWith(changed))
      await w.engine.adoptPolicy(policyWith({ ...changed, allowed: ['alice', 'bob', 'carol'] }))

      const notices = async (id) => (await w.inputs(id)).filter(({ content }) => content.kind === 'policy')
      expect(await notices(explicit)).toEqual([])
      expect(await notices(ticketId)).toMatchObject([
        { content: { text: expect.stringMatching(/Only in docs.*\n.*observe/) } },
      ])
      expect(await w.ticket(ticketId)).toMatchObject({ stage: 'working', mandateStatus: 'standing' })
    })

    it('keeps every version, and a list in another order is the same one', async () => {
      const w = await open()
      const { policyVersion } = await w.engine.controls()
      expect(await w.engine.adoptPolicy(policyWith({ allowed: ['bob', 'alice'] }))).toBe(policyVersion)
      expect(await w.engine.adoptPolicy(policyWith(AUTO))).not.toBe(policyVersion)
      expect(await findPolicy(w.store.db, policyVersion)).toEqual(policyWith())
    })
  })
})
