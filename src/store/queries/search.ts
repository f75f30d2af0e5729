import type { Db } from '../store.ts'

const INDEXED_CHARACTERS = 2000
const MAX_INDEXED_TERMS = 120
const MAX_QUERY_TERMS = 8
const WORD = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{N}]){1,40}/gu

/** Chinese has no spaces, so its terms are pairs of neighbouring characters. The same index serves both databases. */
function termsOf(text: string, purpose: 'index' | 'query'): string[] {
  const words = text.slice(0, INDEXED_CHARACTERS).normalize('NFKC').toLowerCase().match(WORD) ?? []
  const terms = words.flatMap((word) => {
    if (!/^\p{Script=Han}{2}/u.test(word)) return word
    const characters = Array.from(word)
    const pairs = characters.slice(1).map((character, index) => `${characters[index]}${character}`)
    return purpose === 'index' ? [...pairs, ...characters] : pairs
  })
  return [...new Set(terms)]
}

export async function indexTicket(db: Db, ticketSeq: number, text: string): Promise<void> {
  const terms = termsOf(text, 'index').slice(0, MAX_INDEXED_TERMS)
  if (terms.length === 0) return
  await db
    .insertInto('ticketTerms')
    .values(terms.map((term) => ({ term, ticketSeq })))
    .execute()
}

/** How far a term's list is counted to tell which term is the rarest. */
const SAMPLE = 200

/** The `seq` of Tickets whose title or scope has every word of the query, newest first. */
export async function searchTickets(
  db: Db,
  query: string,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
): Promise<number[]> {
  const having = (term: string) =>
    db
      .selectFrom('ticketTerms as lead')
      .select('lead.ticketSeq')
      .where('lead.term', '=', term)
      .where('lead.ticketSeq', '<', before)
      .orderBy('lead.ticketSeq', 'desc')
  const reaches: { term: string; reach: number }[] = []
  for (const term of termsOf(query, 'query').slice(0, MAX_QUERY_TERMS)) {
    const sampled = await having(term).limit(1).offset(SAMPLE).executeTakeFirst()
    reaches.push({ term, reach: sampled?.ticketSeq ?? 0 })
  }
  const [rarest, ...others] = reaches.sort((a, b) => a.reach - b.reach)
  if (!rarest) return []
  let matching = having(rarest.term)
  for (const { term } of others) {
    matching = matching.where((eb) =>
      eb.exists(
        eb
          .selectFrom('ticketTerms as other')
          .select('other.term')
          .where('other.term', '=', term)
          .whereRef('other.ticketSeq', '=', 'lead.ticketSeq'),
      ),
    )
  }
  return (await matching.limit(limit).execute()).map((row) => row.ticketSeq)
}
