import { z } from 'zod'
import { digest } from '../../../domain/ids.ts'
import type { Api } from '../api/client.ts'
import { tolerate } from '../api/errors.ts'
import { graphql } from '../api/graphql.ts'
import { queries } from '../api/queries.ts'
import { type Text, time, type User } from '../api/shapes.ts'

/** One state of a text, and who left it so. */
export interface Revision {
  /** Absent for the original. */
  editId?: string
  user: User | null
  at: number
  /** Absent where it was deleted from the history. */
  body?: string
}

const editor = z
  .object({ __typename: z.string(), login: z.string(), databaseId: z.number().nullish() })
  .transform(({ __typename: type, login, databaseId }): User | null =>
    databaseId ? { id: databaseId, type, login: type === 'Bot' ? `${login}[bot]` : login } : null,
  )

const edits = z.object({
  totalCount: z.int(),
  nodes: z.array(
    z.object({
      id: z.string(),
      editedAt: time,
      deletedAt: time.nullable(),
      /** Despite its name, the whole text after the edit. */
      diff: z.string().nullable(),
      editor: editor.nullable(),
    }),
  ),
})

const answer = z.object({ nodes: z.array(z.object({ userContentEdits: edits.nullable() }).nullable()) })

/** By node id. `null` for a text whose edits could not be read. */
export type History = Map<string, z.infer<typeof edits> | null>

const NODES_PER_QUERY = 50
const UNEDITED = { totalCount: 0, nodes: [] }

/** REST says when a text last changed, but only GraphQL says who changed it and what it was before. */
export async function fetchHistory(api: Api, repository: string, texts: Text[]): Promise<History> {
  const history: History = new Map(texts.map((text) => [text.node_id, null]))
  for (let at = 0; at < texts.length; at += NODES_PER_QUERY) {
    const batch = texts.slice(at, at + NODES_PER_QUERY)
    const ids = batch.map((text) => text.node_id)
    const ask = () => graphql(api, { repository, query: queries.history, variables: { ids } }, answer)
    const found = await api.remember(ids.join(), digest(JSON.stringify(batch)), ask).catch(tolerate(404))
    // By position, as an old text has two node ids, and GraphQL need not answer with the one that REST gave.
    for (const [index, id] of ids.entries()) {
      const node = found?.nodes[index]
      if (node) history.set(id, node.userContentEdits ?? UNEDITED)
    }
  }
  return history
}

/** Times are whole seconds, so an edit counts as the last thing in its second: nobody has vouched for it. */
export function editTime(at: number): number {
  return at + 999
}

/** Oldest first, from the text as it was published. A revision never holds words of anyone but its `user`. */
export function revisionsOf(text: Text, publishedAt: number, history: History | undefined): [Revision, ...Revision[]] {
  const found = history?.get(text.node_id)
  const original = { user: text.user, at: publishedAt }
  if (!found?.nodes.length) {
    const unknown = found === null && !('title' in text) && wasEdited(text)
    return [{ ...original, body: unknown ? undefined : text.body }]
  }
  const all = found.nodes
    .toReversed()
    .toSorted((a, b) => a.editedAt - b.editedAt)
    .map(({ id, editedAt, editor, deletedAt, diff }) => ({
      editId: id,
      user: editor,
      at: editTime(editedAt),
      body: deletedAt ? undefined : (diff ?? ''),
    }))
  const complete = found.totalCount === all.length
  const last = all.findLastIndex(({ at }, index) => at < publishedAt || (index === 0 && complete))
  const published = all[last]
  if (!published || published.user?.id !== text.user?.id) return [original, ...all.slice(Math.max(0, last))]
  return [{ ...original, body: published.body }, ...all.slice(last + 1)]
}

/** Less than a second is the text being stored, where a server gives times that finely. */
export function wasEdited({
  created_at = 0,
  updated_at = 0,
}: Text & { created_at?: number; updated_at?: number }): boolean {
  return updated_at - created_at >= 1000
}
