import { z } from 'zod'
import { threadIdOf, type TriggerId } from '../../domain/ids.ts'
import { Refusal } from '../../domain/problem.ts'
import { REPORT_STATUSES } from '../../domain/ticket.ts'
import { paragraphs, prompt } from '../../support/prompts.ts'
import { addressed, reachOf } from '../reach.ts'
import { describeSaid } from './outcome.ts'
import { defineTool } from './tool.ts'

const LONGEST_MESSAGE = 100_000

const words = (longest: number) => z.string().trim().min(1).max(longest)
const triggerId = words(100).describe('The id of the Trigger, `tr-…`, as the header of its Input gives it')
const thread = words(500)

const report = defineTool({
  name: 'report',
  description: 'Says where the Ticket stands. End every turn with a Report other than `progress`.',
  input: z.object({
    status: z.enum(REPORT_STATUSES),
    summary: words(LONGEST_MESSAGE).describe(
      'Markdown. For `ready`, `blocked`, `failed` and `dropped`, the message that people read',
    ),
    question: z
      .string()
      .trim()
      .max(4000)
      .nullish()
      .describe('Only when you need an answer from a person. It is sent to them'),
  }),
  async run({ status, summary, question }, { host, assignmentId, checkpoint }) {
    // After this Report the Inputs are not delivered again, so the work on them must not go with this node.
    if (status !== 'progress') await checkpoint()
    const said = await host.engine.report(assignmentId, { status, summary, question: question || undefined })
    return paragraphs(
      said && describeSaid(said),
      prompt(`worker/results#${status === 'progress' ? 'progress' : 'reported'}`),
    )
  },
})

const acknowledge = defineTool({
  name: 'acknowledge',
  description: 'Tells the sender of a request, in a sentence or two, what you are about to do. Once per request.',
  input: z.object({ trigger: triggerId, text: words(2000) }),
  run: async ({ trigger, text }, { host, assignmentId }) =>
    describeSaid(await host.engine.acknowledge(assignmentId, trigger as TriggerId, text)),
})

const reply = defineTool({
  name: 'reply',
  description:
    'Answers where a Trigger was written: by default, the latest request. Not for what your Report will say.',
  input: z.object({ text: words(LONGEST_MESSAGE).describe('Markdown'), trigger: triggerId.optional() }),
  run: async ({ text, trigger }, { host, assignmentId }) =>
    describeSaid(await host.engine.reply(assignmentId, text, trigger as TriggerId | undefined)),
})

const handBack = defineTool({
  name: 'hand_back',
  description: "Gives back a person's request that is outside this Ticket's scope, to be considered as new work.",
  input: z.object({ trigger: triggerId, reason: words(1000) }),
  async run({ trigger, reason }, { host, assignmentId }) {
    await host.engine.handBack(assignmentId, trigger as TriggerId, reason)
    return prompt('worker/results#handed-back')
  },
})

const follow = defineTool({
  name: 'follow',
  description: 'Has what happens on another Thread sent to you as context. You cannot write there.',
  input: z.object({ thread: thread.describe('Its id or its link') }),
  async run({ thread }, { host, assignmentId, ticket }) {
    const { candidates, key } = addressed(await reachOf(host, ticket), thread)
    let refusal = new Refusal('forbidden', `${thread} is not a Thread that this Ticket can follow`)
    for (const { name, source, reach } of candidates) {
      const found = await source.follow?.(key, reach).catch((error) => {
        if (!(error instanceof Refusal)) throw error
        refusal = error
      })
      if (!found) continue
      await host.engine.follow(assignmentId, name, found)
      return prompt('worker/results#followed', { thread: threadIdOf(name, found.key) })
    }
    throw refusal
  },
})

const unfollow = defineTool({
  name: 'unfollow',
  description: 'Stops the Inputs from a Thread. The one that the Ticket started from and its pull requests stay.',
  input: z.object({ thread: thread.describe('Its id'), reason: words(1000) }),
  async run({ thread, reason }, { host, assignmentId, ticket }) {
    const { candidates, key } = addressed(await reachOf(host, ticket), thread)
    const subscribed = candidates.find(({ reach }) => reach.threads.includes(key))
    if (!subscribed) throw new Refusal('not_found', `This Ticket does not subscribe to ${thread}`)
    await host.engine.unfollow(assignmentId, threadIdOf(subscribed.name, key), reason)
    return prompt('worker/results#done')
  },
})

export const CONVERSATION_TOOLS = [report, acknowledge, reply, handBack, follow, unfollow]
