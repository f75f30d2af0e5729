import { spansOf } from './tree.ts'

const MARGIN = /^[\s>]*\|?/
const PIPE = /(?<!\\)\|/
const DELIMITER = /^:?-+:?$/

/** GitHub shows none of a row's cells beyond those that the table's head has. */
export function withoutExtraCells(markdown: string): string {
  if (!markdown.includes('|') || !markdown.split(/\r\n?|\n/).some(isDelimiterRow)) return markdown
  let text = ''
  let at = 0
  // To a parser that knows no tables, one is a paragraph or, with a rule below it, a heading.
  for (const { type, start, end } of spansOf(markdown)) {
    if (type !== 'paragraph' && type !== 'heading') continue
    text += markdown.slice(at, start) + cutRows(markdown.slice(start, end))
    at = end
  }
  return text + markdown.slice(at)
}

function cutRows(paragraph: string): string {
  const rows = paragraph.split(/\r\n?|\n/)
  const delimiter = rows.findIndex(
    (row, index) => index > 0 && isDelimiterRow(row) && cellsOf(row).length === cellsOf(rows[index - 1] ?? '').length,
  )
  if (delimiter < 0) return paragraph
  const width = cellsOf(rows[delimiter] ?? '').length
  const cut = (row: string) => `${MARGIN.exec(row)?.[0] ?? ''}${cellsOf(row).slice(0, width).join('|')}|`
  return rows.map((row, index) => (index > delimiter && cellsOf(row).length > width ? cut(row) : row)).join('\n')
}

function cellsOf(row: string): string[] {
  const cells = row.replace(MARGIN, '').split(PIPE)
  return cells.at(-1)?.trim() ? cells : cells.slice(0, -1)
}

function isDelimiterRow(row: string): boolean {
  return /[|:]/.test(row) && row.includes('-') && cellsOf(row).every((cell) => DELIMITER.test(cell.trim()))
}
