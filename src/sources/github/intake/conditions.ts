import type { Json } from '../../../domain/trigger.ts'
import type { SourceEvent } from '../../contract.ts'
import type { Connection } from '../connection.ts'
import { receivedIn, subjectAt, threadOf } from '../events.ts'
import { keyOf, parseKey, sameName } from '../names.ts'
import type { Condition } from '../options.ts'
import { fetchHistory } from './history.ts'
import type { Positions } from './positions.ts'
import { fetchSnapshot, type Snapshot } from './snapshot.ts'

const HOUR = 3_600_000
const PREFIX = 'due:'

/** When the issue began to be open and unassigned, if it is now and has the condition's labels. */
function holdsSince({ labels }: Condition, { issue, events }: Snapshot): number | undefined {
  const labelled = labels.every((label) => issue.labels.some(({ name }) => sameName(name, label)))
  if (issue.pull_request || issue.state !== 'open' || issue.assignees?.length || !labelled) return undefined
  return events.findLast(({ event }) => event === 'unassigned' || event === 'reopened')?.created_at ?? issue.created_at
}

/** The times at which to look at an issue again. As read positions, they outlive a restart. */
export function duePositions(conditions: Condition[], snapshot: Snapshot): Record<string, Json> {
  const entries = conditions.flatMap((condition) => {
    const since = holdsSince(condition, snapshot)
    const key = `${PREFIX}${condition.id}:${keyOf(snapshot.conversation)}`
    return since === undefined ? [] : [[key, since + condition.unassignedHours * HOUR] as const]
  })
  return Object.fromEntries(entries)
}

/** Looks again at each issue that has fallen due, and fires the conditions that still hold. */
export async function fireConditions(connection: Connection, positions: Positions): Promise<void> {
  const { host } = connection
  const due = Object.entries(await host.positions(PREFIX)).filter(([, at]) => Number(at) <= host.now())
  const failures: unknown[] = []
  for (const [key] of due) {
    try {
      const outcome = await review(connection, positions, key)
      await host.receive(typeof outcome === 'object' ? [outcome] : [], {
        [key]: typeof outcome === 'number' ? outcome : null,
      })
    } catch (error) {
      failures.push(error)
    }
  }
  if (failures.length > 0) throw failures[0]
}

/** The event, a later time to look again, or nothing when the condition is off. */
async function review(
  connection: Connection,
  positions: Positions,
  key: string,
): Promise<SourceEvent | number | undefined> {
  const { host, api, options, repositories, account } = connection
  const [, name, thread = ''] = key.split(':')
  const id = `condition:${name}:${thread}`
  const condition = options.conditions.find((candidate) => candidate.id === name)
  const place = parseKey(thread)
  const repository = place && repositories.find(place.repository)
  if (!condition || !repository || (await host.known(id))) return undefined

  const snapshot = await fetchSnapshot(api, { repository, number: place.number }, api.now())
  const since = snapshot && holdsSince(condition, snapshot)
  // A backlog from before the first start stays asleep, even when someone comments on it.
  if (!snapshot || since === undefined || since < (await positions.start(repository))) return undefined
  const at = since + condition.unassignedHours * HOUR
  if (at > host.now()) return at

  snapshot.history = await fetchHistory(api, repository, [snapshot.issue])
  return {
    id,
    kind: 'event',
    at: host.now(),
    actor: { type: 'none' },
    addressed: false,
    text: `This issue has been open and unassigned for ${condition.unassignedHours} hours (condition \`${name}\`).`,
    url: snapshot.issue.html_url,
    subject: subjectAt(snapshot, Infinity, await account.agent()),
    threads: [threadOf(snapshot)],
    channel: { address: {} },
    ...receivedIn(connection, repository, 'issues', true),
  }
}
