import { existsSync } from 'node:fs'
import { refuseUnlessUnused, restore } from '../../backup/restore.ts'
import { EXIT, Exit } from '../exit.ts'
import { installMissing } from '../install-missing.ts'
import { commandLine, openConfig, type Options } from '../options.ts'
import { withSandbox } from '../sandboxed.ts'
import { counted, dateTime } from '../terminal/quantities.ts'
import { present, yellow } from '../terminal/text.ts'

export default async function restoreBackup(file: string, options: Options & { yes?: boolean }): Promise<void> {
  if (!existsSync(file)) throw new Exit(EXIT.usage, `${file} does not exist`, 'Give a file that `backup` wrote')
  const { config } = await openConfig(options)
  const { stateDir, database } = config
  refuseUnlessUnused(stateDir)
  // Directories are unpacked in the sandbox, which says itself if it is still missing.
  await installMissing({ config, yes: options.yes, trySandbox: false })
  const contents = await withSandbox(config, (sandbox, progress) => restore(stateDir, sandbox, file, progress))
  present(options, { stateDir, ...contents }, ({ createdAt, records, directories }) => [
    `Restored the backup of ${dateTime(createdAt)} into ${stateDir}, with the work and Session of ${counted(directories.length, 'Ticket')}`,
    ...(records ? [] : [yellow('It holds no records: bring them back into PostgreSQL with pg_restore')]),
    ...(records && database ? [yellow('Its records are in SQLite, and this configuration reads PostgreSQL')] : []),
    `Make sure that the old service is stopped, then run: ${commandLine(options, 'start')}`,
  ])
}
