import type { ModelRequest } from '../../src/standins/model/conversation.ts'
import { call, say, type Script } from '../../src/standins/model/script.ts'

/** A record as the Main Session is shown it. */
// oxlint-disable-next-line typescript/no-explicit-any -- scripts read whichever fields they need
type Shown = Record<string, any>

/** The records of an Assessment's request, by their section's heading, and the rules of its system text. */
export function shownIn({ messages: [system, user] }: ModelRequest): Record<string, Shown[]> {
  const records = (text = '') => text.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []))
  const sections = (user?.text ?? '').split(/^## /m).slice(1)
  return {
    Tickets: [],
    rules: records(system?.text),
    ...Object.fromEntries(sections.map((section) => [section.split('\n', 1)[0], records(section)])),
  }
}

/**
 * A Main Session that answers each Trigger of a batch by itself: with what `answer` makes of it, and by default with
 * an ignore. `matches` lists the rules that match. Requests of workers go to `otherwise`.
 */
export function assessing(
  answer: (
    message: Shown,
    shown: Record<string, Shown[]>,
  ) => Shown | undefined | Promise<Shown | undefined> = () => ({}),
  otherwise: Script = () => say('Done.'),
): Script {
  return async (request) => {
    if (!request.tools.includes('decide')) return otherwise(request)
    const shown = shownIn(request)
    const answers = (shown.Batch ?? []).map(async (message) => {
      const { matches = [], ...given } = (await answer(message, shown)) ?? {}
      const rules = shown.rules?.map(({ id }) => ({ rule: id, matches: matches.includes(id), reason: 'As scripted.' }))
      return { triggers: [message.trigger], action: 'ignore', reason: 'As scripted.', rules, ...given }
    })
    return call('decide', { answers: await Promise.all(answers) })
  }
}
