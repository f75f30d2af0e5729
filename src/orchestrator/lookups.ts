import { z } from 'zod'
import { messageOf } from '../domain/problem.ts'
import type { RepositoryRef, Trigger } from '../domain/trigger.ts'
import { searchTickets } from '../store/queries/search.ts'
import { triggersOn } from '../store/queries/triggers.ts'
import type { Db } from '../store/store.ts'
import { Mistake, parseInput, repositoryOf } from './answers.ts'
import { clip } from './excerpt.ts'
import { jsonLines, saidRecord, ticketRecord } from './present.ts'
import { NOW, ticketsAt } from '../store/reads/past.ts'
import { type SeenTicket, seeTicket } from './seen-tickets.ts'
import { horizonOf, reachedBy, type Snapshot, type Subject } from './snapshot.ts'

/** The text of a file, or a folder's entries, on the default branch. Nothing when there is no such path. */
export type ReadRepositoryFile = (repository: RepositoryRef, path: string) => Promise<string | undefined>

/** What the read-only tools read from. */
export interface Archive {
  /** The Thread's latest Triggers before that `seq`, oldest first. */
  triggersBefore(seq: number, limit: number): Promise<Trigger[]>
  search(words: string): Promise<SeenTicket[]>
  readFile?: ReadRepositoryFile
}

const PAGE = { triggers: 12, perTrigger: 1000, fileCharacters: 12_000, tickets: 8 }
/** Matches looked through for those within reach. */
const MOST_MATCHES = 200

export function storeArchive(db: Db, { threadId, candidates, asOf }: Subject, readFile?: ReadRepositoryFile): Archive {
  return {
    triggersBefore: (seq, limit) => triggersOn(db, threadId, limit, seq),
    async search(words) {
      const matches = await ticketsAt(db, await searchTickets(db, words, MOST_MATCHES))
      const reached = matches.filter((ticket) => ticket.createdAt < (asOf ?? NOW) && reachedBy(candidates, ticket))
      return Promise.all(reached.slice(0, PAGE.tickets).map((ticket) => seeTicket(db, ticket, 'found by search', asOf)))
    },
    readFile,
  }
}

interface Lookup {
  description: string
  input: z.ZodType
  run(json: string, snapshot: Snapshot, archive: Archive): Promise<object[]>
}

function lookup<Input>(
  description: string,
  input: z.ZodType<Input>,
  run: (input: Input, snapshot: Snapshot, archive: Archive) => Promise<object[]>,
): Lookup {
  return { description, input, run: (json, snapshot, archive) => run(parseInput(input, json), snapshot, archive) }
}

const readThread = lookup(
  'Reads earlier Triggers of this Thread. Of use only when the Thread has an `earlierCursor`.',
  z.object({ cursor: z.number().describe('The latest `earlierCursor` that you were given') }),
  async ({ cursor }, { candidates, policy }, archive) => {
    const newest = horizonOf(candidates).seq
    const found = await archive.triggersBefore(Math.max(0, Math.min(Math.floor(cursor), newest)), PAGE.triggers + 1)
    const page = found.slice(-PAGE.triggers)
    const more = found.length > page.length ? [{ earlierCursor: page[0]?.seq }] : []
    return [...more, ...page.map((trigger) => saidRecord(trigger, policy, PAGE.perTrigger))]
  },
)

const readFile = lookup(
  "Reads a file on the default branch of one of the Thread's repositories, to judge a rule or choose a repository.",
  z.object({
    path: z.string().max(500).describe("From the repository's root"),
    repository: z.string().optional().describe('Needed when the Thread has several'),
  }),
  async ({ path, repository: name }, { candidates }, archive) => {
    const offered = candidates[0]?.trigger.repositories ?? []
    const repository = name ? repositoryOf(name, candidates) : offered.length === 1 ? offered[0] : undefined
    if (!repository) throw new Mistake("Name one of the Thread's repositories.")
    if (!archive.readFile) throw new Mistake('No file can be read here.')
    const text = await archive.readFile(repository, path)
    return text === undefined ? [] : [{ path, strength: 'context', text: clip(text, PAGE.fileCharacters) }]
  },
)

const findTickets = lookup(
  'Finds Tickets, newest first, whose title or scope has every one of the words, among those that the sender can reach.',
  z.object({ words: z.string().min(1).max(200).describe('One to three telling words, in the language of the work') }),
  async ({ words }, snapshot, archive) => (await archive.search(words)).map((seen) => ticketRecord(seen, snapshot)),
)

export const LOOKUPS = new Map([
  ['read_thread', readThread],
  ['read_file', readFile],
  ['search_tickets', findTickets],
])

/** A lookup that fails is an answer too: the model can decide without it. */
export async function lookUp(tool: Lookup, json: string, snapshot: Snapshot, archive: Archive): Promise<string> {
  try {
    const records = await tool.run(json, snapshot, archive)
    return jsonLines(records.length > 0 ? records : [{ found: 'nothing' }])
  } catch (error) {
    return jsonLines([{ error: clip(messageOf(error), PAGE.perTrigger) }])
  }
}
