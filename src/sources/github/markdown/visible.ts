import { LRUCache } from 'lru-cache'
import { withoutExtraCells } from './tables.ts'
import { mapProse, parsableStart, type Span, spansOf } from './tree.ts'

const CUT = '(The rest is left out: it is too long, or too deeply nested, to be read safely.)'
const MAY_HIDE = /[<[&]|```|~~~/
const HTML_HIDDEN = /<!--(?:-?>|[^]*?(?:--!?>|$))|<!\[CDATA\[[^]*?(?:\]\]>|$)|<(?:[?!]|\/(?![a-z]))[^>]*>?/gi
const HTML_TAG = /<(\/?[a-z][^\s/>]*)((?:"[^"]*"?|'[^']*'?|[^>"'])*)>?/gi
const HTML_ADDRESS = /\s(?:href|src)=("[^"\s<>]*"|'[^'\s<>]*')/i
const UNCLOSED_COMMENT = /<!--(?!-?>|[^]*-->)/
const FOOTNOTE = /^ {0,3}(\[\^[^\]\s]{1,100}\]):.*(?:\n.+)*/gm

/** One character, plain or as an entity, whose `&` may be encoded in turn. */
function encoded(character: string, name: string): string {
  const code = character.charCodeAt(0)
  return `(?:${character}|&(?:amp;)?(?:${name}|#0{0,8}${code}|#x0{0,8}${code.toString(16)});)`
}

const DASHES = `${encoded('-', 'hyphen')}{2}`
const COMMENT_OPENS = new RegExp(`${encoded('<', 'lt')}${encoded('!', 'excl')}${DASHES}`, 'gi')
const COMMENT_CLOSES = new RegExp(`${DASHES}${encoded('>', 'gt')}`, 'gi')

/** An issue's own text comes again with each of its comments. */
const lately = new LRUCache<string, string>({
  maxSize: 2 ** 20,
  sizeCalculation: (visible, written) => visible.length + written.length + 100,
  memoMethod(written) {
    const start = parsableStart(written)
    return start === written ? withoutHidden(written) : `${withoutHidden(start)}\n\n${CUT}`.trimStart()
  },
})

/** A text without what GitHub would not show of it. Code keeps every character. */
export function visibleText(written: string): string {
  return lately.memo(written)
}

/** Cuts nothing, and past the parser's limits removes only what HTML hides. For the agent's own text. */
export function withoutHidden(written: string): string {
  const markdown = withoutExtraCells(written)
  if (!MAY_HIDE.test(markdown)) return markdown.trimEnd()
  const spans = spansOf(markdown)
  const used = new Set(spans.flatMap((span) => ('referenceType' in span ? [span.identifier] : [])))
  let text = ''
  let at = 0
  for (const span of spans) {
    const edit = span.start >= at ? editOf(span, markdown, used) : undefined
    if (!edit) continue
    text += markdown.slice(at, edit.start) + edit.text
    at = edit.end
  }
  text += markdown.slice(at)
  return withoutHiddenProse(text)
    .replace(/^\s*\n/, '')
    .trimEnd()
}

function withoutHiddenProse(text: string): string {
  if (text.search(COMMENT_OPENS) < 0 && !text.includes('[^')) return text
  const unusedFootnote = (note: string, label: string) => (text.indexOf(label) === text.lastIndexOf(label) ? '' : note)
  return mapProse(text, (prose) => withoutComments(prose).replace(FOOTNOTE, unusedFootnote))
}

function editOf(
  span: Span,
  markdown: string,
  used: Set<string>,
): { start: number; end: number; text: string } | undefined {
  const { start, end } = span
  const address = (url: string) => url.replace(/[\s()<>]/g, (character) => `%${character.charCodeAt(0).toString(16)}`)
  switch (span.type) {
    case 'html': {
      // A comment that its block leaves open hides all that follows.
      const source = markdown.slice(start, end)
      const open = UNCLOSED_COMMENT.test(source.slice(Math.max(0, source.lastIndexOf('<!--'))))
      return { start, end: open ? markdown.length : end, text: visibleHtml(source) }
    }
    case 'definition':
      return { start, end, text: used.delete(span.identifier) ? `[${span.label}]: ${address(span.url)}` : '' }
    case 'image':
      return { start, end, text: `![image](${address(span.url)})` }
    case 'imageReference':
      return { start, end, text: `![image][${span.label}]` }
    case 'link': {
      const label = span.children.at(-1)?.position?.end.offset
      if (label === undefined) return { start, end, text: '' }
      if (!span.title && !/\s/.test(span.url)) return undefined
      return { start, end, text: `[${withoutHidden(markdown.slice(start + 1, label))}](${address(span.url)})` }
    }
    case 'code': {
      if (!span.meta) return undefined
      const opening = markdown.slice(start, end).split('\n', 1)[0] ?? ''
      return { start, end: start + opening.length, text: /^\s*[`~]+\s*\S*/.exec(opening)?.[0] ?? '' }
    }
    default:
      return undefined
  }
}

function visibleHtml(html: string): string {
  const bare = (_tag: string, name: string, attributes: string) =>
    `<${name}${HTML_ADDRESS.exec(attributes)?.[0] ?? ''}>`
  return html.replace(HTML_HIDDEN, '').replace(HTML_TAG, bare)
}

/** Comments that are encoded, or that only took shape as something inside them was removed. */
function withoutComments(prose: string): string {
  let kept = ''
  let at = 0
  for (const open of prose.matchAll(COMMENT_OPENS)) {
    if (open.index < at) continue
    COMMENT_CLOSES.lastIndex = open.index + open[0].length
    if (!COMMENT_CLOSES.test(prose)) break
    kept += prose.slice(at, open.index)
    at = COMMENT_CLOSES.lastIndex
  }
  return kept + prose.slice(at)
}
