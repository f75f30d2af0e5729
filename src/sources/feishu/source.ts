import { defineSource, Fault } from '../contract.ts'
import { Api, type App } from './api.ts'
import { membersOf } from './chats.ts'
import { check } from './check.ts'
import { listens } from './events.ts'
import { listen } from './listen.ts'
import { MESSAGE_ID } from './message.ts'
import { baseUrlOf, chatId, options } from './options.ts'
import { read, RESOURCES } from './read.ts'
import { type Address, write } from './write.ts'

export default defineSource({
  options,
  editable: ['chats', 'otherGroups', 'directMessages', 'followUpSeconds'],
  create(options, host) {
    const app: App = {
      id: options.appId,
      baseUrl: baseUrlOf(options.domain),
      secret: () => host.secret(options.appSecretEnv),
      conceal: (token) => host.conceal(token),
    }
    const api = new Api(app)
    return {
      listens: (reception, addressed) => listens(options, reception, addressed),
      run: (signal) => listen(options, host, app, signal),
      write: (outgoing) => write(api, host, outgoing),
      reads: { description: RESOURCES, read: (resource, reach, cursor) => read(api, host, resource, reach, cursor) },
      members: (sync) => membersOf(api, sync),
      check: () => check(api, options, host),
      async identify(id) {
        if (/^(?:ou|cli)_\w+$/.test(id)) return { id, name: id }
        throw new Fault(
          `${id} is not a Feishu id`,
          "List a person by open id (ou_…) and a bot by App ID (cli_…). The panel and `why` show a refused sender's",
        )
      },
      channel(chat) {
        if (chatId.safeParse(chat).success) return { thread: chat, address: { chat } satisfies Address }
        throw new Fault(`${chat} is not the id of a Feishu chat`, `Write ${host.name}:oc_…`)
      },
      locate(reference) {
        const [id] = reference.match(MESSAGE_ID) ?? []
        return id ? { eventIds: [id], thread: id } : undefined
      },
      environment: ({ ownThreads: [thread] }) =>
        thread
          ? [{ key: 'FEISHU_THREAD', value: thread, description: 'The Feishu conversation of this work, to `read`' }]
          : [],
    }
  },
})
