import { splitMessage } from '../split-message.ts'

/** Of the 30 KB that a request with a post may have. */
const LARGEST_PART = 24_000
const PING = /<(?=\s{0,8}at\b)|@(?=_all\b)/gi
const EMAIL_OR_PHONE = /(?<=\w)@(?=[\w-]+\.[a-z])|(?<=\b1\d\d)\d{4}(?=\d{4}\b)/gi
/** What Feishu drops or rewrites when it turns Markdown into a post: fences, list numbers, link targets, marks. */
const FORMATTING = /^[ \t]*(?:`{3}|~{3}).*|^[ \t]*\d+[.)]|\]\([^()\s]*\)|[\p{P}\p{Cf}\s`~|<>+=]/gmu

export type Format = 'markdown' | 'plain' | 'masked'

/** A zero-width space keeps `<at …>` from pinging anyone. */
export function partsOf(markdown: string): string[] {
  return splitMessage(markdown.replace(PING, '$&\u200b'), LARGEST_PART, requestBytes)
}

/** Content is JSON within JSON, so it is escaped twice. */
function requestBytes(text: string): number {
  return Buffer.byteLength(JSON.stringify(JSON.stringify(text))) - '"\\"\\""'.length
}

export function bodyOf(text: string, format: Format): { msg_type: string; content: string } {
  if (format === 'markdown') {
    return { msg_type: 'post', content: JSON.stringify({ zh_cn: { content: [[{ tag: 'md', text }]] } }) }
  }
  return { msg_type: 'text', content: JSON.stringify({ text: format === 'masked' ? masked(text) : text }) }
}

/** Some tenants' content filters refuse e-mail addresses and phone numbers. */
function masked(text: string): string {
  return text.replace(EMAIL_OR_PHONE, (found) => (found === '@' ? '[@]' : '****'))
}

/** The same for a text that was sent, in any format, and for what history gives back of it. */
export function fingerprintOf(text: string): string {
  return masked(text).replace(FORMATTING, '')
}
