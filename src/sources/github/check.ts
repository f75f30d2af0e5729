import { z } from 'zod'
import { type Check, Fault, messageOf } from '../../domain/problem.ts'
import { outOfEarshot } from './account.ts'
import type { Api } from './api/client.ts'
import { isDenial } from './api/errors.ts'
import { graphql } from './api/graphql.ts'
import { queries, repositoryVariables } from './api/queries.ts'
import * as shapes from './api/shapes.ts'
import type { Connection } from './connection.ts'
import { ownerOf } from './names.ts'

/** A token's permissions are the same in every repository that it covers, so a few tell for all. */
const MOST_PROBED = 5

async function attempt(name: string, work: () => Promise<string | undefined>): Promise<Check> {
  try {
    return { name, ok: true, detail: await work() }
  } catch (error) {
    const fix = error instanceof Fault ? error.fix : 'Check `apiUrl`, the network and the proxy settings'
    return { name, ok: false, detail: messageOf(error), fix }
  }
}

/**
 * The permissions that a repository's work needs and the credential lacks, in the words of GitHub's settings.
 * A write is tried with an empty body: GitHub checks the permission first, and then refuses the body.
 */
export async function missingPermissions(api: Api, repository: string, isApp: boolean): Promise<string[]> {
  const path = `/repos/${repository}`
  const { default_branch, permissions, archived } = await api.get(path, shapes.repository)
  if (archived) throw new Fault(`${repository} is archived`, 'Unarchive it, or take it out of `repositories`')
  if (!isApp && permissions?.push === false) return ['the Write role in the repository']
  const commit = `${path}/commits/${encodeURIComponent(default_branch)}`
  const probes: [string, 'GET' | 'POST', string][] = [
    ['Contents: write', 'POST', `${path}/git/refs`],
    ['Issues: write', 'POST', `${path}/issues`],
    ['Pull requests: write', 'POST', `${path}/pulls`],
    ['Actions: read', 'GET', `${path}/actions/runs?per_page=1`],
    ['Commit statuses: read', 'GET', `${commit}/status`],
  ]
  // Fine-grained tokens cannot have this one, and classic tokens always do.
  if (isApp) probes.push(['Checks: read', 'GET', `${commit}/check-runs`])

  const missing: string[] = []
  for (const [permission, method, url] of probes) {
    try {
      await api.exchange({ method, url, data: method === 'POST' ? {} : undefined })
    } catch (error) {
      if (isDenial(error, 403) || (isDenial(error, 404) && method === 'POST')) missing.push(permission)
      else if (!isDenial(error, 404, 409, 410, 422)) throw error
    }
  }
  return missing
}

export function lacking(repository: string, missing: string[]): Fault {
  return new Fault(
    `Missing for ${repository}: ${missing.join(', ')}`,
    'Grant that in the settings of the repository, the token or the App. A classic token needs the scope `repo`',
  )
}

export async function check({ api, account, options, repositories, host }: Connection): Promise<Check[]> {
  const signedIn = await attempt('GitHub account', async () => (await account.self()).login)
  if (!signedIn.ok) return [signedIn]

  let names: string[] = []
  const checks = [
    signedIn,
    await attempt('Way to address the agent', async () => {
      const agent = await account.agent()
      const fault = outOfEarshot(agent, options)
      if (fault) throw fault
      return [agent.handle, options.label && `the label ${options.label}`].filter(Boolean).join(', ')
    }),
    await attempt('Repositories', async () => {
      names = await repositories.names()
      const empty = options.repositories.find(
        (name) => name.endsWith('/*') && !names.some((n) => ownerOf(n) === ownerOf(name)),
      )
      if (empty) throw new Fault(`${empty} matches no repository`, 'Give the account or the App access to them')
      return String(names.length)
    }),
  ]
  const named = options.repositories.filter((name) => !name.endsWith('/*'))
  const probed = [...Map.groupBy(names, ownerOf).values()].flatMap((ofOwner) => ofOwner.slice(0, MOST_PROBED))
  for (const name of new Set([...probed, ...named])) {
    checks.push(
      await attempt(`Permissions in ${name}`, async () => {
        if (!probed.includes(name)) return api.get(`/repos/${name}`, shapes.repository).then(() => 'readable')
        const missing = await missingPermissions(api, name, options.app !== undefined)
        if (missing.length > 0) throw lacking(name, missing)
        await graphql(
          api,
          { repository: name, query: queries.templates, variables: repositoryVariables(name) },
          z.unknown(),
        )
        return undefined
      }),
    )
  }
  const secret = options.webhookSecretEnv
  if (secret) checks.push(await attempt('Webhook secret', async () => host.secret(secret) && `${secret} is set`))
  return checks
}
