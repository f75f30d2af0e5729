import { z } from 'zod'
import { messageOf, Refusal } from '../../domain/problem.ts'
import { AssignmentOver } from '../../engine/command.ts'
import { findAssignment } from '../../store/queries/assignments.ts'
import { findTicket } from '../../store/queries/tickets.ts'
import { Queues } from '../queues.ts'
import { reachOf } from '../reach.ts'
import { findSecrets, maskTokens } from '../secret-scan.ts'
import { contributedTool } from './contributed.ts'
import { CONVERSATION_TOOLS } from './conversation.ts'
import { readTool } from './read.ts'
import { repositoryTools } from './repository.ts'
import type { Call, Tool } from './tool.ts'

const MOST_WAITING = 32
/** A worker that keeps trying must not fill the Ticket's history. */
const MOST_REFUSALS_SHOWN = 50
const LONGEST_REFUSAL = 4000

export interface ToolAnswer {
  text: string
  failed: boolean
}

/** One Assignment's tools. Calls run one at a time, so a Report never overtakes the `publish` before it. */
export class Toolbox {
  readonly #call: Call
  readonly #calls = new Queues<'all'>()
  readonly #refusals = new Set<string>()
  #waiting = 0

  constructor(call: Call) {
    this.#call = call
  }

  async list(): Promise<Tool[]> {
    const { host, ticket } = this.#call
    const { repository } = ticket
    const own = [...CONVERSATION_TOOLS, readTool(await reachOf(host, ticket))]
    if (!repository) return own
    own.push(...repositoryTools(repository))
    const contributed = host.sources.get(repository.source)?.tools ?? []
    const unique = contributed.filter(({ name }) => !own.some((each) => each.name === name))
    return [...own, ...unique.map((tool) => contributedTool(repository.source, tool))]
  }

  async call(name: string, input: unknown): Promise<ToolAnswer> {
    if (this.#waiting >= MOST_WAITING) return { text: `At most ${MOST_WAITING} calls may wait at once`, failed: true }
    this.#waiting++
    try {
      return {
        text: this.#call.host.secrets.mask(await this.#calls.run('all', () => this.#run(name, input))),
        failed: false,
      }
    } catch (error) {
      return { text: await this.#explain(name, error), failed: true }
    } finally {
      this.#waiting--
    }
  }

  /** Once no call is using the Ticket's folder any more. */
  drained(): Promise<void> {
    return this.#calls.drained()
  }

  async #run(name: string, input: unknown): Promise<string> {
    const { host, assignmentId, signal } = this.#call
    const assignment = await findAssignment(host.store.db, assignmentId)
    const ticket = assignment?.state === 'running' && (await findTicket(host.store.db, assignment.ticketId))
    if (!ticket || signal.aborted) throw new AssignmentOver()
    const tool = (await this.list()).find((each) => each.name === name)
    if (!tool) throw new Refusal('not_found', 'This Ticket has no such tool')
    const parsed = tool.input.safeParse(input)
    if (!parsed.success) throw new Refusal('invalid', z.prettifyError(parsed.error))
    const [secret] = findSecrets(textsIn(input).join('\n'), host.secrets.values())
    if (secret) throw new Refusal('forbidden', `The text holds what looks like ${secret.what}. Leave that out.`)
    return tool.run(parsed.data, { ...this.#call, ticket })
  }

  async #explain(name: string, error: unknown): Promise<string> {
    const { host, assignmentId, ticket, signal } = this.#call
    if (signal.aborted) return new AssignmentOver().message
    const reason = maskTokens(host.secrets.mask(messageOf(error))).slice(0, LONGEST_REFUSAL)
    if (!(error instanceof Refusal))
      host.log.warn({ err: error, ticket: ticket.id, tool: name }, "A worker's tool failed")
    if (this.#refusals.size < MOST_REFUSALS_SHOWN && !this.#refusals.has(name + reason)) {
      this.#refusals.add(name + reason)
      // It fails only when the Assignment has just ended, and then the worker hears nothing more.
      await host.engine.recordRefusal(assignmentId, name.slice(0, 100), reason).catch(() => {})
    }
    return reason
  }
}

function textsIn(input: unknown): string[] {
  const texts: string[] = []
  JSON.stringify(input, (_, value: unknown) => (typeof value === 'string' && texts.push(value), value))
  return texts
}
