import type { Decision, Status, TicketDetail } from '../../api/types.ts'
import type { Problem } from '../../domain/problem.ts'
import type { TranscriptEntry } from '../../domain/transcript.ts'
import { holdsUpWork } from '../../operation/held-up.ts'
import type { Client } from '../client.ts'
import { problemLines } from '../terminal/findings.ts'
import { Progress } from '../terminal/progress.ts'
import { cut } from '../terminal/table.ts'
import { dim, indented, print, type Text } from '../terminal/text.ts'
import { toolName, transcriptReader } from '../transcript.ts'

/** A problem left from an earlier run, or a passing one, clears within this time. */
const PROBLEM_GRACE_MS = 4000
const LONGEST_STEP = 100

/** Where a request stands. */
interface Standing {
  /** The latest about it. */
  decision?: Decision
  ticket?: TicketDetail
  undecided: boolean
  /** What the agent has written in answer, oldest first. */
  messages: string[]
}

export interface Followed extends Omit<Standing, 'undecided'> {
  end: 'settled' | 'problem' | 'paused' | 'interrupted'
  problems: Problem[]
}

/** Shows a request's progress and the agent's messages, until nothing more will happen without a person. */
export async function follow(
  client: Client,
  triggerId: string,
  { signal, quiet }: { signal: AbortSignal; quiet?: boolean },
): Promise<Followed> {
  using progress = new Progress()
  const since = Date.now()
  const told = new Set<string>()
  let watched: { id: string; read: ReturnType<typeof transcriptReader> } | undefined
  let last: Omit<Followed, 'end'> = { messages: [], problems: [] }
  let movingAt = since

  const end = await client.watch<Followed['end']>(signal, async () => {
    const { undecided, ...now } = await standingOf(client, triggerId)
    const status = await client.call('GET /api/status')
    const { ticket } = now
    const problems = status.problems.filter(holdsUpWork)

    if (ticket) {
      if (watched?.id !== ticket.id) {
        watched = { id: ticket.id, read: transcriptReader(client, ticket.id, 'latest') }
        progress.note(dim(`Ticket ${ticket.id}`))
      }
      for await (const entry of watched.read())
        if (entry.at >= since && entry.kind === 'tool-call') progress.note(stepOf(entry))
    }
    for (const message of quiet ? [] : now.messages.slice(last.messages.length)) {
      progress.erase()
      print(message)
    }
    last = { ...now, problems }

    const live = ticket?.assignments.find(({ state }) => state !== 'ended')
    if (!undecided && !live) return 'settled'
    if (status.paused && live?.state !== 'running') return 'paused'
    if (live?.state === 'running' || problems.length === 0) movingAt = Date.now()
    if (Date.now() - movingAt > PROBLEM_GRACE_MS) return 'problem'

    // A turn that is kept waiting by a problem must not look like one that is thinking.
    for (const problem of live?.state === 'running' ? problems : []) {
      if (!told.has(problem.key)) progress.note(...problemLines([problem]))
      told.add(problem.key)
    }
    progress.show(doing(live?.state, status))
    return undefined
  })
  return { ...last, end: end ?? 'interrupted' }
}

async function standingOf(client: Client, id: string): Promise<Standing> {
  const trigger = await client.call('GET /api/triggers/{id}', { params: { id } })
  const { state, decisionIds, ticketIds } = trigger.disposition
  const decisions = await Promise.all(
    decisionIds.map((each) => client.call('GET /api/decisions/{id}', { params: { id: each } })),
  )
  const decision = decisions.toSorted((a, b) => a.at - b.at).at(-1)
  const ticketId = decision?.ticketIds[0] ?? ticketIds.at(-1)
  const ticket = ticketId ? await client.call('GET /api/tickets/{id}', { params: { id: ticketId } }) : undefined
  // The messages are read last: those of a Ticket that was seen to be over are all there.
  const messages = 'threadIds' in trigger ? await messagesSince(client, trigger.threadIds, trigger.receivedAt) : []
  return { decision, ticket, undecided: state === 'queued', messages }
}

async function messagesSince(client: Client, [id = '']: string[], since: number): Promise<string[]> {
  const { items } = await client.call('GET /api/threads/{id}/writes', { params: { id }, query: { limit: 200 } })
  return items
    .flatMap(({ content, createdAt }) => (content.type === 'message' && createdAt >= since ? content.text : []))
    .toReversed()
}

function doing(assignment: string | undefined, { load }: Status): string {
  if (assignment === undefined) return 'Deciding'
  if (assignment === 'running') return 'Working'
  return load.workers >= load.maxWorkers ? 'Waiting for a free worker' : 'Starting a worker'
}

/** The tool with its first argument, which says most: the command, the path, the title. */
function stepOf(entry: TranscriptEntry): Text {
  // The input is JSON, but a long one is cut in the middle.
  const [, first = ''] = /":\s*"((?:[^"\\]|\\.){0,200})/.exec(entry.text) ?? []
  const shown = first.replace(/\\(.)/g, (_, escaped: string) => (/[nrt]/.test(escaped) ? ' ' : escaped))
  return indented(dim(cut(`${toolName(entry)} ${shown}`, LONGEST_STEP)))
}
