import { moveToPostgres } from '../../fleet/move-to-postgres.ts'
import { commandLine, openConfig, type Options } from '../options.ts'
import { counted } from '../terminal/quantities.ts'
import { dim, inform, present } from '../terminal/text.ts'

export default async function migrate(options: Options): Promise<void> {
  const { config, secrets } = await openConfig(options)
  const moved = await moveToPostgres(config, secrets, ({ table, rows }) =>
    inform(dim(`${table}: ${counted(rows, 'row')}`)),
  )
  present(options, moved, ({ tables, kept }) => [
    `Moved ${counted(
      tables.reduce((sum, { rows }) => sum + rows, 0),
      'row',
    )} to PostgreSQL, and each read back the same.`,
    `The SQLite file is kept as ${kept}.`,
    `Start this node before any other, as it has the Tickets' directories: ${commandLine(options, 'start')}`,
  ])
}
