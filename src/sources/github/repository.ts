import type { PullRequestCheckout, RepositoryPort } from '../contract.ts'
import { actorOf } from './account.ts'
import { tolerate, unlessGone } from './api/errors.ts'
import * as shapes from './api/shapes.ts'
import type { Connection } from './connection.ts'
import { ownerOf, parseKey, type Place, pullPath } from './names.ts'

export function createRepositoryPort(connection: Connection): RepositoryPort {
  const { api, account, repositories, site } = connection
  const credit = ({ id, name }: { id: string; name: string }) => ({
    name,
    email: `${id}+${name}@users.noreply.${site.hostname}`,
  })
  return {
    names: () => repositories.names(),
    async remote(name) {
      // Asking first renews an App's token that GitHub has stopped taking, which git could not do.
      const { clone_url: url } = await api.get(`/repos/${name}`, shapes.repository)
      const basic = btoa(`x-access-token:${await api.token(ownerOf(name))}`)
      connection.host.conceal(basic)
      return { url, authorization: `Basic ${basic}` }
    },
    async pullRequest(key) {
      const place = parseKey(key)
      const pull = place && (await api.get(pullPath(place), shapes.pull).catch(unlessGone))
      if (!place || pull?.state !== 'open') return undefined
      const push = await pushTarget(connection, place.repository, pull)
      return {
        ref: `refs/pull/${place.number}/head`,
        head: pull.head.sha,
        base: pull.base.ref,
        push,
        filled: fillerOf(connection, place, pull),
      }
    },
    async identity() {
      const { id, login } = await account.self()
      return credit({ id: String(id), name: login })
    },
    credit,
  }
}

/** Anyone can fill a fork, so its changes are their author's words, as of the latest time that they can be from. */
export function fillerOf(
  { repositories }: Connection,
  { repository }: Place,
  pull: shapes.Pull,
): PullRequestCheckout['filled'] {
  const { head, base, user, created_at, updated_at } = pull
  if (head.repo?.full_name === base.repo.full_name) return undefined
  const at = Math.max(created_at, Math.min(updated_at, head.repo?.pushed_at ?? Infinity))
  return { actor: actorOf(user), at, place: repositories.placeOf(repository) ?? repository }
}

/** Never a default or protected branch. A fork must invite maintainers, which serves only classic tokens. */
async function pushTarget(
  { api, options, repositories }: Connection,
  home: string,
  { head, base, maintainer_can_modify }: shapes.Pull,
): Promise<PullRequestCheckout['push']> {
  if (!head.repo || head.ref === head.repo.default_branch) return undefined
  const fork = head.repo.full_name !== base.repo.full_name
  const scoped = options.app || (await api.token(ownerOf(home))).startsWith('github_pat_')
  if (fork && (!maintainer_can_modify || scoped)) return undefined
  const repository = fork ? head.repo.full_name : (repositories.find(home) ?? home)
  const path = `/repos/${repository}/branches/${encodeURIComponent(head.ref)}`
  const branch = await api.get(path, shapes.branch).catch(tolerate(403, 404))
  return branch?.protected === false ? { repository, branch: head.ref } : undefined
}
