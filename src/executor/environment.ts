import type { EnvironmentVariable } from '../domain/environment.ts'
import type { Ticket } from '../domain/ticket.ts'
import { prompt } from '../support/prompts.ts'
import type { Directory } from './directory/directory.ts'
import { refusedHostsFile } from './directory/provided.ts'
import type { DefaultBranch } from './git/mirror.ts'
import type { Host } from './host.ts'
import { reachOf } from './reach.ts'

/** What a clone calls the default branch. */
export function baseRef({ name, commit }: DefaultBranch): string | undefined {
  return name && commit ? `origin/${name}` : commit
}

/** The execution environment: the Executor's own variables, then those of the Ticket's Sources. */
export async function environmentOf(host: Host, ticket: Ticket, directory: Directory): Promise<EnvironmentVariable[]> {
  const { checkout } = directory.state
  const own = {
    SUPERAGENT_TICKET: ticket.id,
    SUPERAGENT_THREAD: ticket.threadId,
    SUPERAGENT_DIRECTORY: directory.folder.work,
    SUPERAGENT_REPOSITORY: ticket.repository?.name,
    SUPERAGENT_BASE: checkout?.pullRequest
      ? `origin/${checkout.pullRequest.base}`
      : checkout && baseRef(checkout.defaultBranch),
    SUPERAGENT_BRANCH: ticket.heads.length > 0 ? ticket.branch : undefined,
    SUPERAGENT_PULL_REQUEST_HEAD: checkout?.pullRequest?.head,
    SUPERAGENT_REFUSED_HOSTS: refusedHostsFile(directory.folder),
  }
  const variables = [
    ...Object.entries(own).flatMap(([key, value]) =>
      value ? [{ key, value, description: prompt(`worker/environment#${key}`) }] : [],
    ),
    ...(await reachOf(host, ticket)).flatMap(({ source, reach }) => source.environment?.(reach) ?? []),
  ]
  return variables.filter(({ key }) => /^[A-Za-z_]\w*$/.test(key))
}
