import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os'

export interface Row {
  what: string
  unit: string
  figure: number
  /** Measured in the same run, in the same unit. */
  baseline?: { name: string; figure: number }
  /** `atLeast` and `atMost` bound the ratio to the baseline, and `addsUnder` the difference from it. */
  target?: { atLeast: number } | { atMost: number } | { addsUnder: number }
}

export function judged<Each extends Row>(row: Each): Each & { ratio?: number; met?: boolean } {
  const { figure, baseline, target } = row
  if (!baseline) return row
  const ratio = figure / baseline.figure
  if (!target) return { ...row, ratio }
  if ('atLeast' in target) return { ...row, ratio, met: ratio >= target.atLeast }
  if ('atMost' in target) return { ...row, ratio, met: ratio <= target.atMost }
  return { ...row, ratio, met: figure - baseline.figure < target.addsUnder }
}

const rounded = (value: number) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 })

function targetText({ target, unit }: Row): string {
  if (!target) return ''
  if ('atLeast' in target) return `≥ ${target.atLeast}x`
  return 'atMost' in target ? `≤ ${target.atMost}x` : `adds < ${target.addsUnder} ${unit}`
}

/** Markdown that is also aligned for a terminal. */
export function table(rows: Row[]): string {
  const head = ['What', 'Figure', 'Baseline', 'Ratio', 'Target', 'Result']
  const body = rows
    .map(judged)
    .map((row) => [
      row.what,
      `${rounded(row.figure)} ${row.unit}`,
      row.baseline ? `${rounded(row.baseline.figure)} (${row.baseline.name})` : '',
      row.ratio === undefined ? '' : `${row.ratio.toFixed(2)}x`,
      targetText(row),
      row.met === undefined ? '' : row.met ? 'met' : 'missed',
    ])
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((cells) => cells[column]?.length ?? 0)))
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`
  return [head, widths.map((width) => '-'.repeat(width)), ...body].map(line).join('\n')
}

export function hardware(): string {
  const cores = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`
  return `${cores}, ${memory}, ${type()} ${release()}, Node ${process.versions.node}. Load average at the start: ${loadavg()[0]?.toFixed(1)}.`
}
