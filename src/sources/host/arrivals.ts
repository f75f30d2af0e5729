import { type ThreadId, threadIdOf, triggerIdOf } from '../../domain/ids.ts'
import { visibleCharacters } from '../../domain/text.ts'
import type { Actor, ThreadRef } from '../../domain/trigger.ts'
import type { Arrival } from '../../engine/receive.ts'
import type { FilteredEvent, SourceEvent } from '../contract.ts'

const MAX_REFERENCES = 10
const LINK = /https?:\/\/[\w.:/#?=&%~+-]+/g

/** Turns a Source's keys into ids, and takes from every text the characters that no reader sees. */
export function arrivalOf(
  source: string,
  event: SourceEvent | FilteredEvent,
  locate: (link: string) => ThreadId | undefined,
): Arrival {
  const id = triggerIdOf(source, event.id)
  if ('filtered' in event) {
    const { id: eventId, filtered: reason, url, actor } = event
    return { filtered: { id, source, eventId, reason, url, actor: actor && visibleActor(actor) } }
  }
  const { id: eventId, threads, refers = [], channel, subject, ...content } = event
  const [primary, ...others] = threads
  const threadId = threadIdOf(source, primary.key)
  const otherIds = new Set(others.map(({ key }) => threadIdOf(source, key)))
  otherIds.delete(threadId)
  const text = visibleCharacters(content.text)
  // A chat message may point at a pull request, which only another Source can name.
  const linked = content.addressed
    ? (text.match(LINK) ?? []).slice(0, MAX_REFERENCES).flatMap((link) => locate(link) ?? [])
    : []
  return {
    threads: threads.map(visibleThread),
    trigger: {
      ...content,
      id,
      source,
      eventId,
      text,
      actor: visibleActor(content.actor),
      subject: subject && {
        ...subject,
        title: visibleCharacters(subject.title),
        text: visibleCharacters(subject.text),
      },
      threadIds: [threadId, ...otherIds],
      refers: [...new Set([...refers.map((key) => threadIdOf(source, key)), ...linked])].slice(0, MAX_REFERENCES),
      channel: channel && {
        threadId: threadIdOf(channel.source ?? source, channel.thread ?? primary.key),
        address: channel.address,
      },
    },
  }
}

function visibleActor(actor: Actor): Actor {
  return actor.type === 'none' ? actor : { ...actor, name: visibleCharacters(actor.name) }
}

function visibleThread(thread: ThreadRef): ThreadRef {
  return { ...thread, title: thread.title && visibleCharacters(thread.title) }
}
