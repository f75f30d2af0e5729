import { threadIdOf, threadParts } from '../../domain/ids.ts'
import { Refusal } from '../../domain/problem.ts'
import { visibleCharacters } from '../../domain/text.ts'
import type { SourceTool, ToolContext } from '../../sources/contract.ts'
import { unlessAborted } from '../../support/abort.ts'
import { reachOf } from '../reach.ts'
import { describeOutcome } from './outcome.ts'
import { showPage } from './pages.ts'
import { deliveredTrigger } from './read.ts'
import type { Call, Tool } from './tool.ts'

const LONGEST_ANSWER = 30_000

async function contextFor(call: Call, source: string, tool: string): Promise<ToolContext> {
  const { host, assignmentId, ticket } = call
  const reach = (await reachOf(host, ticket)).find(({ name }) => name === source)?.reach
  if (!reach) throw new Refusal('conflict', `The Source "${source}" is not running`)
  return {
    reach,
    async trigger(id) {
      const { trigger } = await deliveredTrigger(call, id)
      const thread = threadParts(trigger.channel?.threadId ?? trigger.threadIds[0])
      if (trigger.source !== source || thread.source !== source)
        throw new Refusal('invalid', `${id} did not come from ${source}`)
      return { thread: thread.key, address: trigger.channel?.address ?? null, metadata: trigger.metadata }
    },
    async write(thread, address, input) {
      const channel = { threadId: threadIdOf(source, thread), address }
      return describeOutcome(call, await host.engine.writeForTool(assignmentId, channel, tool, input))
    },
  }
}

/** A tool of the Source that has the Ticket's repository. */
export function contributedTool(source: string, tool: SourceTool): Tool {
  const { name, description, input } = tool
  return {
    name,
    description,
    input,
    async run(parsed, call) {
      const answer = await unlessAborted(call.signal, tool.call(parsed, await contextFor(call, source, name)))
      return typeof answer === 'string'
        ? visibleCharacters(answer.slice(0, LONGEST_ANSWER))
        : showPage(call, source, answer)
    },
  }
}
