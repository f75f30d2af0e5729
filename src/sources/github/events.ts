import type { ThreadRef, TriggerContent } from '../../domain/trigger.ts'
import type { SourceEvent } from '../contract.ts'
import { type Agent, actorOf } from './account.ts'
import type { Connection } from './connection.ts'
import { type Happening, positionOf, titleAt } from './intake/happenings.ts'
import { revisionsOf } from './intake/history.ts'
import type { Snapshot } from './intake/snapshot.ts'
import { references } from './markdown/mentions.ts'
import { unsigned } from './markdown/outgoing.ts'
import { visibleText } from './markdown/visible.ts'
import { homeOf, keyOf } from './names.ts'
import type { Scope } from './options.ts'

/** How an event in a repository was received, and where its work would be done. */
export function receivedIn(
  { host }: Connection,
  repository: string,
  scope: Scope,
  everything: boolean,
): Pick<TriggerContent, 'reception' | 'repositories'> {
  return {
    reception: { scope, place: repository, everything },
    repositories: [{ source: host.name, name: repository }],
  }
}

export function threadOf({ conversation, issue }: Pick<Snapshot, 'conversation' | 'issue'>): ThreadRef {
  return { key: keyOf(conversation), title: visibleText(issue.title), url: issue.html_url }
}

/** The issue or pull request as it stood at a moment, which is all that a request made then vouches for. */
export function subjectAt(snapshot: Snapshot, at: number, agent: Agent): NonNullable<TriggerContent['subject']> {
  const revisions = revisionsOf(snapshot.issue, snapshot.issue.created_at, snapshot.history)
  const { user, body = '' } = revisions.findLast((revision) => revision.at <= at) ?? revisions[0]
  return {
    title: visibleText(titleAt(snapshot, at)),
    text: visibleText(unsigned(body)),
    author: agent.wrote(user, body) ? { type: 'none' } : actorOf(user),
  }
}

export function eventOf(
  connection: Connection,
  snapshot: Snapshot,
  happening: Happening,
  subject: NonNullable<TriggerContent['subject']>,
): SourceEvent {
  const { conversation } = snapshot
  const { id, kind, at, url, addressed, scope, root, address, repliesTo, signal } = happening
  const words = [happening.title, happening.markdown].map((markdown) => visibleText(markdown ?? ''))
  const text = [happening.lead, ...words].filter(Boolean).join('\n\n')
  const reviewThreads = root ? [reviewThreadOf(snapshot, root)] : []
  // After a rename, `sync: writers` knows people by the new name.
  const repository = connection.repositories.known(homeOf(snapshot.issue)) ?? conversation.repository
  return {
    id,
    kind,
    at,
    url,
    addressed,
    text,
    subject,
    repliesTo,
    signal,
    actor: actorOf(happening.user),
    threads: [{ ...threadOf(snapshot), title: subject.title }, ...reviewThreads],
    channel: { thread: keyOf({ ...conversation, root }), address },
    refers: references(text, conversation, connection.site),
    ...receivedIn(connection, repository, scope, connection.options.receive.includes(scope)),
  }
}

function reviewThreadOf({ conversation, issue, reviews }: Snapshot, root: number): ThreadRef {
  const first = reviews.flatMap((review) => review.comments).find((comment) => comment.id === root)
  return {
    key: keyOf({ ...conversation, root }),
    title: first && `Review thread on ${positionOf(first)}`,
    url: `${issue.html_url}#discussion_r${root}`,
  }
}
