import type { ConfigFile } from '../../config/config-file.ts'
import type { Config } from '../../config/schema.ts'
import { type Check, Fault, messageOf } from '../../domain/problem.ts'
import { check } from '../../setup/check.ts'
import type { Source } from '../../sources/contract.ts'
import { idleSources } from './idle-sources.ts'

type Lists = Config['policy']['sources'][string]

/** Each enabled Source's own checks, and then the names on its lists. */
export async function checkSources(configFile: ConfigFile): Promise<Check[]> {
  const { config } = configFile
  await using idle = await idleSources(configFile)
  const enabled = Object.keys(config.sources).filter((name) => config.sources[name]?.enabled)
  const groups = await Promise.all(
    enabled.map(async (name): Promise<Check[]> => {
      let own: Check[] = []
      const created = await check('Source', async () => void (own = (await idle.require(name).check?.()) ?? []))
      const checks = created.ok ? own : [created]
      const lists = config.policy.sources[name]
      if (lists && checks[0]?.ok !== false)
        checks.push(await check('Allowed', () => checkLists(idle.require(name), name, lists)))
      return (checks.length > 0 ? checks : [created]).map((each) => ({ ...each, name: `${name}: ${each.name}` }))
    }),
  )
  return groups.flat()
}

export async function checkLists(source: Source, name: string, { allowed, bots, sync }: Lists): Promise<string> {
  const unknown: string[] = []
  for (const listed of [...allowed, ...bots])
    await source.identify?.(listed).catch((error: unknown) => unknown.push(messageOf(error)))
  if (unknown.length > 0) throw new Fault(unknown.join('\n'), `Correct the names in policy.sources.${name}`)
  if (sync === undefined) return allowed.join(', ') || 'nobody'
  if (!source.members) throw new Fault('This kind has nothing to sync from', `Remove policy.sources.${name}.sync`)
  return [...allowed, `${(await source.members(sync)).length} synced`].join(', ')
}
