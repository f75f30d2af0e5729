import { existsSync } from 'node:fs'
import type { Config } from '../../config/schema.ts'
import { checkSourceOptions } from '../../sources/host/kinds.ts'
import { openConfig, type Options } from '../options.ts'
import { counted } from '../terminal/quantities.ts'
import { details } from '../terminal/table.ts'
import { dim, green, present, type Text, yellow } from '../terminal/text.ts'

export default async function checkPolicy(file: string | undefined, options: Options): Promise<void> {
  const { config } = await openConfig({ config: file ?? options.config }, checkSourceOptions)
  const { policy } = config
  present(options, { file: config.file, policy, warnings: warningsOf(config) }, ({ warnings }) => [
    existsSync(config.file)
      ? [green('✓ '), `${config.file} is valid`]
      : `There is no ${config.file}. The defaults are:`,
    ...details([
      [dim('Mode'), policy.mode],
      [dim('Rules'), policy.rules.map(({ id, enabled }) => (enabled ? id : `${id} (off)`)).join(', ') || 'none'],
      ...Object.entries(policy.sources).map(([name, part]): Text[] => [dim(name), listsOf(part)]),
    ]),
    ...warnings.map((warning) => [yellow('! '), warning]),
  ])
}

function listsOf({ allowed, sync, bots }: Config['policy']['sources'][string]): string {
  const synced = sync === undefined ? '' : ` and those synced from ${JSON.stringify(sync)}`
  return `${allowed.length} allowed${synced}, ${counted(bots.length, 'bot')}`
}

/** What is valid, and yet unlikely to be meant. */
function warningsOf({ policy, sources }: Config): string[] {
  const unheard = Object.entries(sources).filter(([name, { kind, enabled }]) => {
    const { allowed = [], sync, admission = {} } = policy.sources[name] ?? {}
    const open = Object.values(admission).some((row) => row.unlistedAddressed === 'explicit')
    return enabled && kind !== 'schedule' && allowed.length === 0 && sync === undefined && !open
  })
  const ruleless = policy.mode === 'auto' && !policy.rules.some(({ enabled }) => enabled)
  return [
    ...unheard.map(([name]) => `Nobody may ask through ${name}: list people in policy.sources.${name}.allowed`),
    ...(ruleless ? ['The mode is auto but no rule is enabled, so nothing is accepted unasked'] : []),
  ]
}
