import { splitMessage } from '../../split-message.ts'
import { mapProse } from './tree.ts'
import { withoutHidden } from './visible.ts'

/** GitHub takes 65,536 characters, and the rest is room for the footer. */
const LONGEST_PART = 64_000
const LONGEST_TITLE = 256
const DISCLOSURE = '<sub>Written by an automated agent.</sub>'
const FOOTER = /<sub>[^<]*<\/sub>\s*<!-- superagent:([\w.-]+) -->\s*$/

/**
 * Takes no room on the page, and keeps GitHub from seeing a mention or a keyword: its filter (html-pipeline's) wants
 * a letter or a digit straight after the `@`. A code span would not do, as a reply by email quotes it as plain text.
 */
const JOINER = '\u2060'
/** Only the path of a link is safe from the filter, and a table's cell ends one. */
const LINK = /(?:(?<![a-z])https?:\/\/|(?<![^\s(*])www\.)[a-z\d][\w.:-]{0,255}[/?][^\s<>)\]|]*|\]\([\w./-]+\/@/
const AT = /(?<![a-z\d])(@|&#0*64;|&#x0*40;|&commat;)(?=[a-z\d&])/
const LINK_OR_AT = new RegExp(`${LINK.source}|${AT.source}`, 'gi')
const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\s:*_[]{1,8}((?:[\w.-]+\/[\w.-]+)?#\d+|gh-\d+|https?:\/\/\S{1,200}\/(?:issues|pull)\/\d+))/gi

/** The key of the write that made a text, if it carries one. */
export function markerOf(body: string): string | undefined {
  return FOOTER.exec(body.slice(-200))?.[1]
}

export function signed(text: string, key: string): string {
  return `${text}\n\n${DISCLOSURE}\n<!-- superagent:${key} -->`
}

export function unsigned(body: string): string {
  return markerOf(body) ? body.slice(0, body.lastIndexOf('<sub>')).trimEnd() : body
}

/** A worker's text, unable to ping anyone or to hide the footer. */
export function harmless(text: string): string {
  return mapProse(withoutHidden(text), (prose) =>
    prose.replace(LINK_OR_AT, (match, at?: string) => (at ? at + JOINER : match)),
  )
}

/** A pull request's text, whose merge closes only what it `mayClose`. */
export function closingOnly(text: string, mayClose: (reference: string) => boolean): string {
  const disarm = (keyword: string, reference: string) =>
    mayClose(reference) ? keyword : keyword.slice(0, 1) + JOINER + keyword.slice(1)
  return mapProse(text, (prose) => prose.replace(CLOSING, disarm))
}

/** A squashed pull request's title becomes a commit message, where keywords close issues too. */
export function harmlessTitle(title: string, mayClose: (reference: string) => boolean = () => true): string {
  const line = closingOnly(harmless(title.replace(/\s+/g, ' ').trim()), mayClose)
  return line.length > LONGEST_TITLE ? `${line.slice(0, LONGEST_TITLE - 1).toWellFormed()}…` : line
}

/** The bodies that a text takes, each signed with a key of its own. */
export function bodiesOf(text: string, key: string): [string, ...string[]] {
  const [first = '', ...rest] = splitMessage(text, LONGEST_PART)
  return [signed(first, key), ...rest.map((part, index) => signed(part, `${key}.${index + 2}`))]
}
