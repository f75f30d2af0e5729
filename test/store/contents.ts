import { readAll } from '../support/pages.ts'

/** What a deployment holds, read through every list of the API, less what a restart changes by right. */
export async function contentsOf({ get }) {
  const all = (path: string) => readAll(get, path)
  const byId = (a, b) => (a.id < b.id ? -1 : 1)

  const tickets = (await all('/api/tickets')).sort(byId).map(async ({ id }) => {
    const path = `/api/tickets/${id}`
    const { title, outcome, mandate, pullRequests, attentions, lastReport, usage, subscriptions } = await get(path)
    const timeline = await all(`${path}/timeline`)
    return {
      id,
      title,
      outcome,
      mandate,
      pullRequests,
      attentions,
      lastReport,
      usage,
      threads: subscriptions.map(({ threadId }) => threadId),
      history: timeline.flatMap(({ happening }) => happening ?? []),
      triggers: timeline.flatMap(({ input }) => input?.content.trigger?.id ?? []),
      transcript: (await get(`${path}/transcript?cursor=0&limit=200`)).items.map(({ kind, text }) => [
        kind,
        text.slice(0, 60),
      ]),
      diff: await get(`${path}/diff`),
    }
  })
  const threads = (await all('/api/threads')).sort(byId).map(async ({ id, title }) => {
    const path = `/api/threads/${encodeURIComponent(id)}`
    const triggers = await all(`${path}/triggers`)
    const writes = await all(`${path}/writes`)
    return {
      id,
      title,
      correlated: (await get(path)).correlated.map((thread) => thread.id),
      triggers: triggers.map(({ id, actor, text, disposition }) => ({ id, actor, text, disposition })),
      writes: writes.map(({ id, content, state }) => ({ id, content, state })),
    }
  })
  return {
    tickets: await Promise.all(tickets),
    threads: await Promise.all(threads),
    decisions: await all('/api/decisions'),
    filtered: await all('/api/sources/github/filtered'),
    firstPolicy: await get(`/api/policy/versions/${(await all('/api/policy/versions')).at(-1).version}`),
    found: (await get('/api/search?q=slugify')).tickets.map(({ id }) => id),
  }
}
