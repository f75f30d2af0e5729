import { pause } from '../../src/support/backoff.ts'
import type { Stage } from './stage.ts'

/**
 * Does what the service rightly asks of a person after this much ill luck, and nothing else. `counts` says how often,
 * so that it cannot hide a fault.
 */
export async function operate({ ask, over }: Stage, counts: Record<string, number>): Promise<void> {
  const act = async (what: string, path: string) => {
    if (!(await ask(path, {})).error) counts[what] = (counts[what] ?? 0) + 1
  }
  while (!over.aborted) {
    const { needsPerson, unavailable } = await ask('/api/status')
    for (const { id, needs, attentions } of needsPerson) {
      if (needs === 'publish') await act("pushes approved after a stranger's text", `/api/tickets/${id}/approve`)
      if (attentions[0]?.text.startsWith('The agent failed 3 times in a row'))
        await act('Tickets retried after three crashes of the agent', `/api/tickets/${id}/retry`)
    }
    for (const { id } of unavailable.flatMap(({ triggers }) => triggers))
      await act('Triggers evaluated again after the model failed', `/api/triggers/${id}/evaluate`)
    await pause(1000, over)
  }
}
