import truncatedWidth from 'fast-string-truncated-width'
import { hanging, inert, mapWords, render, type Text } from './text.ts'

const GAP = 2
const NARROWEST_CUT = 20

/** In a terminal's cells, of which a Chinese character takes two. */
function widthOf(text: Text): number {
  return truncatedWidth(render(text)).width
}

/** On one line, and no wider than `limit`. */
export function cut(text: Text, limit: number): Text {
  let left = limit
  return mapWords(text, (words) => {
    const line = inert(words).replace(/\s+/g, ' ')
    const { index, width, truncated, ellipsed } = truncatedWidth(line, { limit: left, ellipsis: '…' })
    left = truncated ? 0 : left - width
    return line.slice(0, index) + (ellipsed ? '…' : '')
  })
}

/** Each row's cells but the last, padded to their columns, and where the last column begins. */
function leading(rows: Text[][]): { lead: (row: Text[]) => Text; margin: number } {
  const widths: number[] = []
  const cells = (row: Text[]) => row.slice(0, -1).map((cell) => cut(cell, Infinity))
  for (const row of rows) cells(row).forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, widthOf(cell) + GAP)))
  return {
    lead: (row) => cells(row).map((cell, i) => [cell, ' '.repeat((widths[i] ?? 0) - widthOf(cell))]),
    margin: widths.reduce((sum, width) => sum + width, 0),
  }
}

/** A line for each row. The last column is cut to fit a terminal, and whole in a pipe. */
export function table(rows: Text[][]): Text[] {
  const { lead, margin } = leading(rows)
  const room = Math.max(NARROWEST_CUT, (process.stdout.columns || Infinity) - margin)
  return rows.map((row) => [lead(row), cut(row.at(-1) ?? '', room)])
}

/** Like a table, but the last column is never cut, and keeps its own lines. */
export function details(rows: Text[][]): Text[] {
  const { lead, margin } = leading(rows)
  return rows.map((row) => [lead(row), hanging(row.at(-1) ?? '', margin)])
}
