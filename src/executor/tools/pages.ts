import { Refusal } from '../../domain/problem.ts'
import type { Page, Passage } from '../../sources/contract.ts'
import { fence, paragraphs, prompt } from '../../support/prompts.ts'
import { provideAttachment } from '../directory/provided.ts'
import { senderOf, timeOf } from '../turn/labels.ts'
import type { Call } from './tool.ts'

const LONGEST_PART = 30_000
const HEADER_CHARACTERS = 200

/** A Source's page may be longer than a model should get at once, so a cursor also names a part of it. */
export interface Position {
  part: number
  cursor?: string | undefined
}

export function parseCursor(text: string | undefined): Position {
  if (!text) return { part: 0 }
  const [, part, cursor] = /^(\d+)\/(.*)$/s.exec(text) ?? []
  if (part === undefined) throw new Refusal('invalid', 'That is not a cursor that `read` gave')
  return { part: Number(part), cursor: cursor || undefined }
}

function partsOf(passages: Passage[]): Passage[][] {
  const parts: Passage[][] = []
  let room = 0
  for (const passage of passages) {
    for (let start = 0; start === 0 || start < passage.text.length; start += LONGEST_PART) {
      const text = passage.text.slice(start, start + LONGEST_PART)
      if (text.length >= room) [room] = [LONGEST_PART, parts.push([])]
      parts.at(-1)?.push({ ...passage, text })
      room -= text.length + HEADER_CHARACTERS
    }
  }
  return parts
}

/** The one way by which text that a worker asks for reaches it: noted first, then labelled and fenced. */
export async function showPage(call: Call, source: string, page: Page, from?: Position & { resource: string }) {
  const { host, assignmentId, directory } = call
  const { part = 0, cursor = '', resource = '' } = from ?? {}
  const parts = partsOf(page.passages)
  const passages = parts[part] ?? []
  const listed = await host.engine.noteRead(assignmentId, source, passages)
  const shown = passages.map(({ actor, at, heading, text }, i) =>
    fence(text, { what: heading, from: senderOf(actor), at: timeOf(at), instructs: listed[i] ? 'yes' : 'no' }),
  )
  const path = page.file && (await provideAttachment(directory.folder, resource, page.file))
  const next = part + 1 < parts.length ? `${part + 1}/${cursor}` : page.next && `0/${page.next}`
  const more =
    next && (from ? prompt('worker/results#more', { cursor: JSON.stringify(next) }) : prompt('worker/results#cut'))
  return (
    paragraphs(...shown, path && prompt('worker/results#attachment', { path }), more) ||
    prompt('worker/results#nothing')
  )
}
