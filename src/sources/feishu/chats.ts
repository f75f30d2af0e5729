import { z } from 'zod'
import { messageOf } from '../../domain/problem.ts'
import type { Json } from '../../domain/trigger.ts'
import { Fault, type Member } from '../contract.ts'
import type { Api } from './api.ts'
import { Declined } from './errors.ts'
import { chatId } from './options.ts'

const group = z.object({ chat_id: z.string(), name: z.string().default('') })
const member = z.object({ member_id: z.string(), name: z.string().default('') })
const syncSetting = z.strictObject({ chat: z.union([chatId, z.array(chatId)]) })

/** The groups that the bot is in. Feishu lists no direct chats. */
export async function groupsOf(api: Api): Promise<{ id: string; name: string }[]> {
  const items = await Array.fromAsync(api.items('/im/v1/chats', { page_size: 100 }), (item) => group.parse(item))
  return items.map(({ chat_id, name }) => ({ id: chat_id, name }))
}

export async function membersOf(api: Api, sync: Json): Promise<Member[]> {
  const { data: setting } = syncSetting.safeParse(sync)
  if (!setting) {
    throw new Fault(`Feishu cannot sync ${JSON.stringify(sync)}`, 'Write `sync: { chat: oc_… }`, or a list of chats')
  }
  const members = new Map<string, Member>()
  for (const chat of [setting.chat].flat()) {
    const items = api.items(`/im/v1/chats/${chat}/members`, { member_id_type: 'open_id', page_size: 100 })
    for (const item of await Array.fromAsync(items).catch(passingUnlessDeclined)) {
      const { member_id: id, name } = member.parse(item)
      members.set(id, { id, name: name || id })
    }
  }
  return [...members.values()]
}

/** The host takes a Fault from a sync for an answer that will not change. */
function passingUnlessDeclined(error: unknown): never {
  throw error instanceof Declined ? error : new Error(messageOf(error), { cause: error })
}
