import type { ConfigFile } from '../../config/config-file.ts'
import type { Config } from '../../config/schema.ts'
import { type Check, Fault, messageOf } from '../../domain/problem.ts'
import { check } from '../../setup/check.ts'
import type { Source } from '../../sources/contract.ts'
import { tryRepository } from '../git.ts'
import { type IdleSources, idleSources } from './idle-sources.ts'

type Lists = Config['policy']['sources'][string]

/** Each enabled Source's own checks, and then the names on its lists. */
export async function checkSources(configFile: ConfigFile): Promise<Check[]> {
  const { config } = configFile
  await using idle = await idleSources(configFile)
  const enabled = Object.keys(config.sources).filter((name) => config.sources[name]?.enabled)
  const groups = enabled.map(async (name) => {
    const checks = await checksOf(idle, name, config.policy.sources[name])
    return checks.map((each) => ({ ...each, name: `${name}: ${each.name}` }))
  })
  return (await Promise.all(groups)).flat()
}

async function checksOf(idle: IdleSources, name: string, lists: Lists | undefined): Promise<Check[]> {
  let checks: Check[] = []
  const created = await check('Source', async () => {
    const source = idle.require(name)
    checks = (await source.check?.()) ?? (await checkRepositories(source))
  })
  if (!created.ok) return [created]
  // The first is of the credentials, without which no name can be looked up.
  if (lists && checks[0]?.ok !== false)
    checks.push(await check('Allowed', () => checkLists(idle.require(name), name, lists)))
  return checks.length > 0 ? checks : [created]
}

/** For a kind with no checks of its own. */
async function checkRepositories({ repository }: Source): Promise<Check[]> {
  if (!repository) return []
  const remotes = await Promise.all((await repository.names()).map((name) => repository.remote(name)))
  const open = remotes.filter(({ authorization }) => authorization === undefined)
  return Promise.all(open.map(({ url }) => check('Repository', () => tryRepository(url))))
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
