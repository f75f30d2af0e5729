import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { EnvironmentVariable } from '../../domain/environment.ts'
import { digest } from '../../domain/ids.ts'
import { Refusal } from '../../domain/problem.ts'
import type { Page } from '../../sources/contract.ts'
import type { Checkout, Folder } from './folder.ts'

/** What the pull request that a Ticket started on is called in its clone. */
export const PULL_REQUEST_REF = 'origin/pull-request'

const LARGEST_ATTACHMENT_MB = 30
const MOST_ATTACHMENTS = 100

export const environmentFile = (folder: Folder) => join(folder.provided, 'environment.sh')
export const refusedHostsFile = (folder: Folder) => join(folder.provided, 'refused-hosts')

export async function provideEnvironment(folder: Folder, variables: EnvironmentVariable[]): Promise<void> {
  const exports = variables.map(({ key, value }) => `export '${`${key}=${value}`.replaceAll("'", `'\\''`)}'\n`)
  await writeFile(environmentFile(folder), exports.join(''))
}

const setting = (key: string, value: string) =>
  `\t${key} = "${value.replaceAll(/\p{Cc}/gu, ' ').replaceAll(/["\\]/g, '\\$&')}"`

/** The clone includes this file, so the host can change its settings without touching it. */
export async function provideGitSettings(
  folder: Folder,
  mirror: string,
  checkout: Checkout,
  credit = '',
): Promise<void> {
  const { identity, pullRequest } = checkout
  const file = [
    '[remote "origin"]',
    setting('url', mirror),
    setting('pushurl', 'use-the-publish-tool'),
    setting('fetch', '+refs/heads/*:refs/remotes/origin/*'),
    pullRequest ? setting('fetch', `+${pullRequest.ref}:refs/remotes/${PULL_REQUEST_REF}`) : '',
    '[user]',
    setting('name', identity.name),
    setting('email', identity.email),
    '[superagent]',
    setting('credit', credit),
  ]
  await writeFile(join(folder.provided, 'gitconfig'), `${file.join('\n')}\n`)
}

/** Answers with the file's path. The worker cannot write to that folder, so no link can lie in wait there. */
export async function provideAttachment(folder: Folder, resource: string, file: NonNullable<Page['file']>) {
  const attachments = join(folder.provided, 'attachments')
  const name = `${digest(resource).slice(0, 8)}-${file.name.replaceAll(/[^\w.-]+/g, '_').slice(-80)}`
  await mkdir(attachments, { recursive: true })
  const others = (await readdir(attachments)).filter((each) => each !== name)
  if (file.data.length > LARGEST_ATTACHMENT_MB * 2 ** 20 || others.length >= MOST_ATTACHMENTS) {
    throw new Refusal(
      'too_large',
      `A Ticket takes ${MOST_ATTACHMENTS} attachments of ${LARGEST_ATTACHMENT_MB} MB at most`,
    )
  }
  await writeFile(join(attachments, name), file.data)
  return join(attachments, name)
}
