import { z } from 'zod'
import { Fault, Refusal } from '../../domain/problem.ts'
import type { Json } from '../../domain/trigger.ts'
import type { Member } from '../contract.ts'
import { fetchUser } from './account.ts'
import { unlessGone } from './api/errors.ts'
import { user } from './api/shapes.ts'
import type { Connection } from './connection.ts'

const collaborators = z.array(user.extend({ permissions: z.object({ push: z.boolean() }).optional() }))

export async function identify({ api }: Connection, name: string): Promise<Member> {
  const login = name.trim().replace(/^@/, '')
  const found = /^[\w-]+(\[bot\])?$/.test(login) ? await fetchUser(api, login).catch(unlessGone) : undefined
  if (!found) throw new Refusal('not_found', `GitHub has no account named ${name}`)
  return { id: String(found.id), name: found.login }
}

/** Everyone with write permission, each for the repositories where they have it. */
export async function members({ api, account, repositories }: Connection, sync: Json): Promise<Member[]> {
  if (sync !== 'writers') throw new Fault(`GitHub cannot sync ${JSON.stringify(sync)}`, 'Write `sync: writers`')
  const self = await account.self()
  const writers = new Map<number, Required<Member>>()
  for (const repository of (await repositories.names()).toSorted()) {
    for (const { id, login, permissions } of await api.list(
      `/repos/${repository}/collaborators?per_page=100`,
      collaborators,
    )) {
      // The agent can write too, and being listed would make its account a person's.
      if (!permissions?.push || id === self.id) continue
      const member = writers.get(id) ?? { id: String(id), name: login, places: [] }
      member.places.push(repository)
      writers.set(id, member)
    }
  }
  return [...writers.values()]
}
