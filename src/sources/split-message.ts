/** The size of a text in a platform's unit. The sizes of two texts must add up to that of both. */
export type SizeOf = (text: string) => number

interface Block {
  text: string
  /** For fenced code: its first line, what stands between the fences, and a line that closes it. */
  fenced?: { open: string; body: string; close: string }
}

const FENCE = /^([ \t]*)(`{3,}|~{3,})([^\n]*)/
const AFTER_LINE = /(?<=\n)/
const AFTER_WORD = /(?<=[\s。，；！？])/u
const AFTER_CHARACTER = /(?:)/u

/**
 * Splits Markdown into parts of at most `limit`: between paragraphs where it can, else between lines, words or
 * characters. Code too long for one part is closed at the end of each and opened again in the next.
 */
export function splitMessage(text: string, limit: number, sizeOf: SizeOf = (part) => part.length): string[] {
  if (sizeOf(text) <= limit) return [text]
  const pieces = blocksOf(text).flatMap((block) => fit(block, limit, sizeOf))
  return pack(pieces, limit, sizeOf)
    .map((part) => part.trimEnd())
    .filter((part) => part !== '')
}

function blocksOf(text: string): Block[] {
  const blocks: Block[] = []
  let block: Block = { text: '' }
  let marker = ''
  const begin = (next: Block) => {
    if (block.text) blocks.push(block)
    block = next
  }
  for (const line of text.split(AFTER_LINE)) {
    const [, indent = '', fence = '', info = ''] = FENCE.exec(line) ?? []
    if (block.fenced) {
      block.text += line
      if (fence.startsWith(marker) && info.trim() === '') begin({ text: '' })
      else block.fenced.body += line
    } else if (fence.startsWith('~') || (fence && !info.includes('`'))) {
      marker = fence
      begin({ text: line, fenced: { open: line, body: '', close: `${indent}${fence}\n` } })
    } else {
      block.text += line
      if (line.trim() === '') begin({ text: '' })
    }
  }
  begin({ text: '' })
  return blocks
}

function fit({ text, fenced }: Block, limit: number, sizeOf: SizeOf): string[] {
  if (sizeOf(text) <= limit) return [text]
  const room = fenced ? limit - sizeOf(`${fenced.open}\n${fenced.close}`) : 0
  // Repeating fences that take up most of a part would multiply the parts.
  if (!fenced || room < limit / 2) return cut(text, limit, sizeOf)
  return cut(fenced.body, room, sizeOf).map(
    (code) => `${fenced.open}${code}${code.endsWith('\n') ? '' : '\n'}${fenced.close}`,
  )
}

function cut(text: string, limit: number, sizeOf: SizeOf, at = [AFTER_LINE, AFTER_WORD, AFTER_CHARACTER]): string[] {
  const [boundary, ...finer] = at
  if (!boundary || sizeOf(text) <= limit) return [text]
  const pieces = text.split(boundary).flatMap((piece) => cut(piece, limit, sizeOf, finer))
  return pack(pieces, limit, sizeOf)
}

function pack(pieces: string[], limit: number, sizeOf: SizeOf): string[] {
  const parts: string[] = []
  let part = ''
  let size = 0
  for (const piece of pieces) {
    const added = sizeOf(piece)
    if (part && size + added > limit) {
      parts.push(part)
      part = ''
      size = 0
    }
    part += piece
    size += added
  }
  return part ? [...parts, part] : parts
}
