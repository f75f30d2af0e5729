import type { Actor, Thread, ThreadDetail } from '../../../src/api/types.ts'
import { common } from '../language/terms.ts'

export const actorName = (actor: Actor | undefined) => (actor && actor.type !== 'none' ? actor.name : common.automatic)

/** A Thread's id is its Source's name, a colon and the Source's own key. */
export const threadKey = (id: string) => id.slice(id.indexOf(':') + 1)
export const threadTitle = (thread: Thread | ThreadDetail) =>
  thread.title || ('tickets' in thread && thread.tickets[0]?.title) || threadKey(thread.id)

export const pullRequestName = (pull: { branch: string; threadId?: string }) =>
  pull.threadId ? threadKey(pull.threadId) : pull.branch
