import type { Nodes } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'

export type Span = Nodes & { start: number; end: number }

/** Parsing takes quadratic time past these limits, which no honest text comes near. */
const TOO_DEEP = /^[ \t]*(?:(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])[ \t]*){40}/m
const MOST: [RegExp, number][] = [
  [/\r\n?|\n/, 5000],
  [/<!--/, 300],
  [/!\[/, 100],
  [/\]/, 3000],
  // A line that may begin a quotation or an item of a list, and one that may underline a heading.
  [/^[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])\s)/m, 1500],
  [/^[ \t>]*(?:=+|-+)[ \t]*$/m, 200],
]

/** Emphasis hides nothing, and matching it is slow on a hostile text. */
const SYNTAX = { extensions: [{ disable: { null: ['attention'] } }] }

function pastLimits(markdown: string): boolean {
  return TOO_DEEP.test(markdown) || MOST.some(([mark, most]) => markdown.split(mark, most + 2).length > most + 1)
}

/** Only parsing tells what a text hides, so padding must not get the rest of it through unparsed. */
export function parsableStart(markdown: string): string {
  if (!pastLimits(markdown)) return markdown
  let start = markdown
  while (pastLimits(start)) start = start.slice(0, Math.max(0, start.lastIndexOf('\n', start.length * 0.75)))
  // The cut may have gone through something that would have hidden its own beginning. Code hides nothing.
  const last = spansOf(start, ({ type }) => type !== 'root').at(-1)
  return last?.type === 'code' ? start : start.slice(0, last?.start)
}

let parsed: { markdown: string; tree: Nodes } | undefined

/** Parsing is most of what a message costs, and one step after another asks about the same text. */
function treeOf(markdown: string): Nodes {
  // The parser counts offsets from after a byte order mark.
  if (parsed?.markdown !== markdown) parsed = { markdown, tree: fromMarkdown(markdown.replace(/^\uFEFF/, ' '), SYNTAX) }
  return parsed.tree
}

/**
 * The nodes of a text in its order, less those inside a node that is `closed`.
 * A text past the limits is one node of HTML: it has no code to keep, and mentions nobody.
 */
export function spansOf(markdown: string, closed: (node: Nodes) => boolean = () => false): Span[] {
  if (pastLimits(markdown)) return [{ type: 'html', value: markdown, start: 0, end: markdown.length }]
  const spans: Span[] = []
  const stack = [treeOf(markdown)]
  for (let node = stack.pop(); node; node = stack.pop()) {
    spans.push({ ...node, start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 })
    if ('children' in node && !closed(node)) for (const child of node.children.toReversed()) stack.push(child)
  }
  return spans
}

function isCode(node: Nodes): boolean {
  return node.type === 'code' || node.type === 'inlineCode'
}

/** Changes all of a text but its code. */
export function mapProse(markdown: string, change: (prose: string) => string): string {
  let result = ''
  let at = 0
  for (const { start, end } of spansOf(markdown).filter(isCode)) {
    result += change(markdown.slice(at, start)) + markdown.slice(start, end)
    at = end
  }
  return result + change(markdown.slice(at))
}

/** A code block that the text cannot break out of. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

export function quoted(name: string): string {
  return `\`${name.replace(/[`\r\n]/g, ' ')}\``
}
