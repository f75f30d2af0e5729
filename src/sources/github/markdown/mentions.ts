import { type Conversation, conversationOf, keyOf, parseReference } from '../names.ts'
import { spansOf } from './tree.ts'
import { visibleText } from './visible.ts'

const QUOTING_TAG = /<(\/?)(?:a|blockquote|code|kbd|pre|q|samp|tt)\b/gi
const BARE_URL = /\bhttps?:\/\/\S+/g
const REFERENCE = /https?:\/\/[^\s<>()[\]]+|(?<![\w&/.-])(?:[\w-]{1,39}\/[\w.-]{1,100})?#\d+\b/g
const MOST_REFERENCES = 20

/** Whether the writer says the handle: not in a quotation, code, a link, an address or hidden text. */
export function mentions(markdown: string, handle: string | undefined): boolean {
  if (!handle || !markdown.toLowerCase().includes(handle.toLowerCase())) return false
  const literal = handle.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const pattern = new RegExp(`(?<![a-z\\d/@\`])(?<![a-z\\d][_.+-])${literal}(?![a-z\\d]|[-_/.][a-z\\d])`, 'i')
  const closed = ({ type }: { type: string }) => type === 'blockquote' || type === 'link' || type === 'linkReference'
  let quoting = 0
  for (const span of spansOf(visibleText(markdown), closed)) {
    if (span.type === 'html') {
      for (const [, closing] of span.value.matchAll(QUOTING_TAG)) quoting = Math.max(0, quoting + (closing ? -1 : 1))
    } else if (span.type === 'text' && quoting === 0 && pattern.test(span.value.replace(BARE_URL, ''))) return true
  }
  return false
}

/** The keys of the other conversations that a visible text points at. */
export function references(text: string, from: Conversation, site: URL): string[] {
  if (!/#\d|\/(?:issues|pull)\/\d/.test(text)) return []
  const prose = spansOf(text).flatMap((span) =>
    span.type === 'text' ? span.value : span.type === 'link' ? span.url : [],
  )
  const places = (prose.join('\n').match(REFERENCE) ?? []).flatMap(
    (reference) => parseReference(reference.replace(/[.,;:!?]$/, ''), site, from.repository) ?? [],
  )
  const keys = new Set(places.map((place) => keyOf(conversationOf(place))))
  keys.delete(keyOf(from))
  return [...keys].slice(0, MOST_REFERENCES)
}
