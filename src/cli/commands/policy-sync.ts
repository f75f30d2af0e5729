import { connect } from '../client.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import type { Options } from '../options.ts'
import { withProgress } from '../terminal/progress.ts'
import { counted } from '../terminal/quantities.ts'
import { details } from '../terminal/table.ts'
import { dim, present, red } from '../terminal/text.ts'

export default async function syncPolicy(options: Options): Promise<ExitCode> {
  const client = await connect(options)
  const synced = await withProgress('Syncing the allowed lists', () =>
    client.call('POST /api/policy/sync', { signal: AbortSignal.timeout(10 * 60_000) }),
  )
  present(options, synced, ({ version, sources }) =>
    details([
      ...sources.map(({ source, allowed, bots, errors }) => [
        source,
        [`${allowed} allowed, ${counted(bots, 'bot')}`, ...errors.map((error) => red(`\n${error}`))],
      ]),
      [dim('Version'), version],
    ]),
  )
  return synced.sources.every(({ errors }) => errors.length === 0) ? EXIT.ok : EXIT.failed
}
