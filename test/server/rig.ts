import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { startTestService } from '../support/service.ts'

export const INBOX = {
  sources: { local: { kind: 'inbox' } },
  policy: { sources: { local: { allowed: ['alice'] } } },
}

/**
 * The service with an inbox where alice is listed. With no model key the Executor starts nothing, so a test plays the
 * worker through the engine.
 */
export async function startInbox(settings = {}, options = {}) {
  const service = await startTestService({ ...INBOX, ...settings }, options)
  const { engine } = service.context
  const send = (from: string, words: string, more = {}) =>
    service.post('/api/sources/local/events', {
      id: crypto.randomUUID(),
      thread: crypto.randomUUID(),
      actor: { id: from },
      text: words,
      ...more,
    })

  /** Answers the id of the Ticket that alice's request made. */
  async function ask(words = 'Fix the parser', more = {}): Promise<string> {
    const { triggerId } = await send('alice', words, more)
    return (await service.get(`/api/triggers/${triggerId}`)).disposition.ticketIds[0]
  }

  /** Begins the next turn, and answers its Assignment's id. */
  async function begin() {
    const { assignment } = await engine.claimAssignment('local')
    await engine.beginTurn(assignment.id)
    return assignment.id
  }

  async function finish(assignmentId, report) {
    await engine.report(assignmentId, { summary: 'Done.', ...report })
    await engine.turnEnded(assignmentId)
    await engine.beginTurn(assignmentId)
  }

  async function allPages(path: string) {
    const items = []
    let cursor = ''
    do {
      const page = await service.get(`${path}${cursor && `&cursor=${cursor}`}`)
      items.push(...page.items)
      cursor = page.next
    } while (cursor)
    return items
  }

  /** The agent's messages on a Thread of the inbox, oldest first. */
  async function messagesOn(thread: string): Promise<string[]> {
    const writes = await allPages(`/api/threads/local:${thread}/writes?limit=200`)
    return writes.flatMap(({ content }) => content.text ?? []).reverse()
  }

  const work = async (report) => finish(await begin(), report)
  return { ...service, engine, send, ask, begin, finish, work, allPages, messagesOn }
}

export async function refusal(answer: Promise<Response>) {
  const response = await answer
  return { status: response.status, ...JSON.parse(await response.text()).error }
}

/** `fetch` sets `Host` by itself, and tidies the path. */
export function rawRequest(url: string, path: string, headers, method = 'GET', body?: string) {
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    request(url, { path, method, headers }, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode, body }), reject)
    })
      .on('error', reject)
      .end(body)
  })
}
