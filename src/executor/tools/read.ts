import { z } from 'zod'
import { type ThreadId, threadIdOf, type TriggerId } from '../../domain/ids.ts'
import { Refusal } from '../../domain/problem.ts'
import type { Trigger } from '../../domain/trigger.ts'
import type { Page, Passage } from '../../sources/contract.ts'
import { inputsOfTrigger } from '../../store/queries/inputs.ts'
import { getTrigger, triggersOn } from '../../store/queries/triggers.ts'
import { latestWritesOn } from '../../store/queries/writes.ts'
import { unlessAborted } from '../../support/abort.ts'
import { addressed, type Reached, reachOf } from '../reach.ts'
import { showsSubject } from '../turn/inputs.ts'
import { parseCursor, showPage } from './pages.ts'
import { type Call, defineTool, type Tool } from './tool.ts'

const STORED_PER_PAGE = 50
const TRIGGER_ID = /^tr-[0-9a-f]{24}$/

export async function deliveredTrigger({ host: { store }, ticket }: Call, id: string) {
  const input = (await inputsOfTrigger(store.db, id as TriggerId)).find(({ ticketId }) => ticketId === ticket.id)
  if (!input) throw new Refusal('not_found', `${id} is not a Trigger that reached this Ticket`)
  return { input, trigger: await getTrigger(store.db, id as TriggerId) }
}

function passageOf({ id, actor, at, text, reception }: Trigger): Passage {
  return { actor, at, text, heading: id, place: reception.place }
}

/** The whole of an Input that a prompt had to cut. */
async function readTrigger(call: Call, id: string): Promise<{ source: string; page: Page }> {
  const { input, trigger } = await deliveredTrigger(call, id)
  const subject = showsSubject(input, trigger) && trigger.subject
  // It came with the request, which answers for it: reading it again brings no new stranger's words.
  const context: Passage[] = subject
    ? [{ actor: { type: 'none' }, at: trigger.at, heading: subject.title, text: subject.text }]
    : []
  return { source: trigger.source, page: { passages: [passageOf(trigger), ...context] } }
}

/** A Thread as the store has it, for a Source that cannot be asked. Its pages go back in time. */
async function readStored({ host: { store } }: Call, threadId: ThreadId, cursor?: string): Promise<Page> {
  const triggers = await triggersOn(store.db, threadId, STORED_PER_PAGE, Number(cursor) || undefined)
  const writes = cursor ? [] : await latestWritesOn(store.db, threadId, STORED_PER_PAGE)
  const own = writes.flatMap(({ content, createdAt, state }): Passage[] =>
    content.type === 'message' && state === 'sent'
      ? [{ actor: { type: 'none' }, at: createdAt, heading: 'sent by the agent', text: content.text }]
      : [],
  )
  const passages = [...triggers.map(passageOf), ...own].sort((a, b) => a.at - b.at)
  return { passages, next: triggers.length === STORED_PER_PAGE ? String(triggers[0]?.seq) : undefined }
}

async function find(call: Call, resource: string, cursor?: string): Promise<{ source: string; page: Page }> {
  if (TRIGGER_ID.test(resource)) return readTrigger(call, resource)
  const { candidates, key } = addressed(await reachOf(call.host, call.ticket), resource)
  for (const { name, source, reach } of candidates) {
    const page = source.reads
      ? await source.reads.read(key, reach, cursor)
      : reach.threads.includes(key) && (await readStored(call, threadIdOf(name, key), cursor))
    if (page) return { source: name, page }
  }
  throw new Refusal(
    'not_found',
    `${resource} is not something that this Ticket can read. The tool's description lists what is.`,
  )
}

export function readTool(reached: Reached[]): Tool {
  const kinds = new Set(reached.flatMap(({ source }) => source.reads?.description ?? []))
  return defineTool({
    name: 'read',
    description: [
      "Reads from this Ticket's conversations and its repository's platform (not files). A resource is a Thread's id, or a Trigger's id for the whole of an Input.",
      ...kinds,
    ].join('\n'),
    input: z.object({
      resource: z.string().trim().min(1).max(2000),
      cursor: z.string().max(4000).optional().describe('From the end of the page before'),
    }),
    async run({ resource, cursor }, call) {
      const position = parseCursor(cursor)
      const { source, page } = await unlessAborted(call.signal, find(call, resource, position.cursor))
      return showPage(call, source, page, { ...position, resource })
    },
  })
}
