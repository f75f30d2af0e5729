import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { backUp } from '../../backup/backup.ts'
import { EXIT, Exit, type ExitCode } from '../exit.ts'
import { openConfig, type Options, refuseFolder } from '../options.ts'
import { withSandbox } from '../sandboxed.ts'
import { counted, megabytes } from '../terminal/quantities.ts'
import { present, red, yellow } from '../terminal/text.ts'

export default async function backup(named: string, options: Options & { force?: boolean }): Promise<ExitCode> {
  const file = resolve(named)
  refuseFolder(file)
  if (existsSync(file) && !options.force)
    throw new Exit(EXIT.usage, `${file} exists`, 'Give another name, or add --force to replace it')
  if (!existsSync(dirname(file)))
    throw new Exit(EXIT.usage, `${dirname(file)} does not exist`, 'Make that folder first')
  const { config } = await openConfig(options)
  const made = await withSandbox(config, (sandbox, progress) => backUp(config, sandbox, file, progress))
  present(options, made, ({ bytes, records, directories, incomplete }) => [
    `Wrote ${file} (${megabytes(bytes)}): ${records ? 'the records, and ' : ''}the work and Session of ${counted(directories.length, 'Ticket')}`,
    ...(records
      ? []
      : [
          yellow(
            `The records are in PostgreSQL, and NOT in this file. Save them with: pg_dump -Fc -f records.dump "$${config.database?.urlEnv}"`,
          ),
        ]),
    ...incomplete.map((cause) => [red('✗ Not whole: '), cause]),
  ])
  return made.incomplete.length === 0 ? EXIT.ok : EXIT.failed
}
