import { readAll } from '../support/pages.ts'
import type { Ledger } from './people.ts'
import type { Stage } from './stage.ts'

export type Evidence = Awaited<ReturnType<typeof gather>>

/** What can be seen from outside: the service's API, and what the stand-ins hold. */
export async function gather({ ask, repository, feishu }: Stage, ledger: Ledger, thaws: number[]) {
  const all = (path: string) => readAll(ask, path)
  const triggers = new Map()
  const writes = []
  for (const { id } of await all('/api/threads')) {
    const path = `/api/threads/${encodeURIComponent(id)}`
    for (const trigger of await all(`${path}/triggers`)) triggers.set(trigger.id, trigger)
    writes.push(...(await all(`${path}/writes`)).filter(({ threadId }) => threadId === id))
  }
  const comments = [
    ...repository.conversations.flatMap((each) => each.comments),
    ...repository.pullRequests.flatMap((each) => each.inlineComments),
  ].filter(({ author }) => author === 'helper')
  const inInbox = writes.filter(({ threadId, content }) => threadId.startsWith('local:') && content.type === 'message')

  return {
    ledger: structuredClone(ledger),
    thaws,
    status: await ask('/api/status'),
    tickets: await all('/api/tickets'),
    triggers: [...triggers.values()],
    writes,
    /** The agent's messages where people read them, without GitHub's footer. */
    messages: [
      ...comments.map(({ body, createdAt }) => ({ text: body.split('\n')[0], at: createdAt })),
      ...feishu.sent().map(({ text, at }) => ({ text, at })),
      ...inInbox.map(({ content, createdAt }) => ({ text: content.text, at: createdAt })),
    ],
    pullRequests: repository.pullRequests.map(({ branch }) => branch),
    /** Known only once the nodes have been stopped. */
    crashes: [] as string[],
    processes: [] as string[],
  }
}
