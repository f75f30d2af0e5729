import type { Database } from 'better-sqlite3'
import { digest, triggerIdOf } from '../../src/domain/ids.ts'
import { DAY_MS } from '../../src/domain/usage.ts'

type Cell = string | number | null

const NOT_HISTORY = ['migrations', 'controls', 'policies', 'sqlite_sequence']
/** Our ids, the numbered names that traffic.ts and history.ts give, and times. */
const VARYING = /\b((?:tr|wr|t|d|a)-\w{8,}|(?:(?:issue|past|request|event)-|widget)\d+|\d{13})\b/
const EARLIEST_TIME = 1e12
/** The table whose row numbers a column holds, where that is not its own. */
const NUMBERED_BY: Record<string, string> = { triggerSeq: 'triggers', ticketSeq: 'tickets' }
/** Two copies may share a day, and so its totals. */
const ON_SHARED_DAY: Record<string, string> = {
  usage: 'on conflict do nothing',
  tallies: 'on conflict do update set count = count + excluded.count',
}

/** Spread like random text, and the same in every run. */
export function textFrom(...parts: unknown[]): string {
  return Number.parseInt(digest(...parts).slice(0, 13), 16)
    .toString(36)
    .padStart(8, '0')
    .slice(-8)
}

/** What each varying part becomes in one copy. */
function renaming(eventIds: Map<string, string>, later: { tickets: number; ms: number }) {
  const renumbered = (name: string) => name.replace(/\d+/, (n) => String(Number(n) + later.tickets))
  function rename(old: string): string {
    const [kind, rest = ''] = old.split('-')
    if (kind === 'tr') return triggerIdOf('local', renumbered(eventIds.get(old) ?? ''))
    if (kind === 'wr') return `wr-${digest(old, later.tickets)}`
    if (kind === 't') return `t-${textFrom(old, later.tickets)}`
    if (kind === 'd' || kind === 'a')
      return `${kind}-${(Number.parseInt(rest.slice(0, -8), 36) + later.ms).toString(36)}${rest.slice(-8)}`
    return /^\d/.test(old) ? String(Number(old) + later.ms) : renumbered(old)
  }
  const known = new Map<string, string>()
  return (old: string) => known.get(old) ?? (known.set(old, rename(old)).get(old) as string)
}

/**
 * Appends copies of all history in the database, each with the ids and times that the engine would have given the next
 * so many Tickets. The engine itself would take minutes over a million Triggers.
 */
export function repeatHistory(database: Database, copies: number, span: { tickets: number; ms: number }): void {
  const rowsOf = <Row>(sql: string) => database.prepare(sql).raw().all() as Row[]
  const eventIds = new Map(rowsOf<[string, string]>(`select id, body ->> 'eventId' from triggers`))
  const lastNumbers = new Map(rowsOf<[string, number]>('select name, seq from sqlite_sequence'))
  const tables = rowsOf<[string]>(`select name from sqlite_schema where type = 'table'`)
    .filter(([name]) => !NOT_HISTORY.includes(name))
    .map(([name]) => {
      const columns = rowsOf<[string]>(`select name from pragma_table_info('${name}')`).flat()
      const values = columns.map(() => '?').join()
      const insert = database.prepare(`insert into "${name}" values (${values}) ${ON_SHARED_DAY[name] ?? ''}`)
      const rows = rowsOf<Cell[]>(`select * from "${name}"`)
      const split = rows.map((row) => row.map((cell) => (typeof cell === 'string' ? cell.split(VARYING) : cell)))
      return { name, columns, insert, rows: split }
    })

  for (let copy = 1; copy <= copies; copy++) {
    const ms = copy * span.ms
    const renamed = renaming(eventIds, { tickets: copy * span.tickets, ms })
    for (const { name, columns, insert, rows } of tables) {
      const shifts = columns.map((column) => {
        if (column === 'day') return Math.floor(ms / DAY_MS)
        return copy * (lastNumbers.get(column === 'seq' || column === 'id' ? name : (NUMBERED_BY[column] ?? '')) ?? 0)
      })
      const copied = (cell: string[] | number | null, column: number): Cell => {
        if (typeof cell === 'number') return cell + (cell > EARLIEST_TIME ? ms : (shifts[column] ?? 0))
        return cell && cell.map((part, place) => (place % 2 ? renamed(part) : part)).join('')
      }
      for (const row of rows) insert.run(row.map(copied))
    }
  }
}
