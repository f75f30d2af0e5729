import { join, posix } from 'node:path'
import { messageOf } from '../../domain/problem.ts'
import type { RepositoryRef } from '../../domain/trigger.ts'
import { commitAt, isHttp, isLocal, tryGit } from './host-git.ts'
import type { Mirror } from './mirror.ts'
import type { Mirrors } from './mirrors.ts'

const DEEPEST = 3
const SSH_ADDRESS = /^(?:ssh:\/\/(?:[^@/]+@)?([^/:]+)(?::\d+)?\/|[^@/]+@([^/:]+):)(.+)$/

export interface Submodule {
  /** The checkout that declares it, relative to the Ticket's directory. */
  parent: string
  name: string
  path: string
  mirror: string
}

/** Where the host fetches a submodule from. Only a repository on this machine may name another on this machine. */
export function submoduleUrl(declared: string, parent: string): string | undefined {
  if (/^\.\.?\//.test(declared)) {
    if (URL.canParse(parent)) return new URL(declared, `${parent}/`).href
    const server = /^[^/]+?:/.exec(parent)?.[0] ?? ''
    return server + posix.join(parent.slice(server.length), declared)
  }
  const [, urlHost, shortHost, path] = SSH_ADDRESS.exec(declared) ?? []
  if (path && isHttp(parent)) {
    const { hostname, origin } = new URL(parent)
    return `${hostname === (urlHost ?? shortHost) ? origin : `https://${urlHost ?? shortHost}`}/${path}`
  }
  return path || isHttp(declared) || (isLocal(declared) && isLocal(parent)) ? declared : undefined
}

async function declaredIn(mirror: Mirror, commit: string): Promise<{ name: string; path: string; url: string }[]> {
  const list = await tryGit(mirror.path, ['config', '--no-includes', '--blob', `${commit}:.gitmodules`, '--list'])
  const settings = new Map(
    [...(list ?? '').matchAll(/^submodule\.(.+?\.(?:path|url))=(.*)$/gm)].map((m) => [m[1], m[2]]),
  )
  return [...settings].flatMap(([key, path]) => {
    const name = key?.endsWith('.path') && key.slice(0, -'.path'.length)
    const url = name && settings.get(`${name}.url`)
    return name && path && url ? [{ name, path, url }] : []
  })
}

/**
 * Mirrors the submodules that the default branch declares, parents first. Those of any other commit are never
 * followed: a pull request must not be able to point the host, and its credential, at an address.
 */
export async function mirrorSubmodules(mirrors: Mirrors, repository: RepositoryRef, defaultCommit: string) {
  const main = mirrors.of(repository)
  const submodules: Submodule[] = []
  const failures: string[] = []

  const remoteAt = (url: string) => async () => {
    const own = await main.remote()
    const sameServer = isHttp(url) && isHttp(own.url) && new URL(url).origin === new URL(own.url).origin
    return sameServer ? { ...own, url } : { url }
  }

  async function descend(from: Mirror, commit: string, parent: string, depth: number): Promise<void> {
    for (const { name, path, url: declared } of await declaredIn(from, commit)) {
      try {
        const url = submoduleUrl(declared, (await from.remote()).url)
        if (!url) throw new Error('its address is not one that the host fetches')
        const mirror = mirrors.ofSubmodule(repository, url, remoteAt(url))
        await mirror.fetch()
        submodules.push({ parent, name, path, mirror: mirror.path })
        const pinned = await tryGit(from.path, ['rev-parse', '--quiet', '--verify', `${commit}:${path}`])
        if (!pinned || !(await commitAt(mirror.path, pinned))) continue
        if (depth < DEEPEST) await descend(mirror, pinned, join(parent, path), depth + 1)
        await mirror.fetchLargeFiles(pinned)
      } catch (error) {
        failures.push(`The submodule ${join(parent, path)} could not be fetched: ${messageOf(error)}`)
      }
    }
  }

  await descend(main, defaultCommit, '.', 1)
  return { submodules, failures }
}
