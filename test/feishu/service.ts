import { expect, onTestFinished } from 'vitest'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'
import { call, say } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { scratchFolder, startTestService } from '../support/service.ts'

export const accept = (title, more = {}) => ({ action: 'accept', title, scope: title, ...more })

/** A Main Session that answers for each Trigger with what `judge` makes of its text and the Tickets on view. */
function mainSession(request, judge) {
  const lines = request.messages.find(({ role }) => role === 'user').text.split('\n')
  const records = lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line))
  const tickets = records.filter((record) => record.ticket).map(({ ticket }) => ticket)
  const answers = records
    .filter((record) => record.trigger)
    .map(({ trigger, text }) => ({ triggers: [trigger], reason: 'As scripted.', ...judge(text, tickets) }))
  return call('decide', { answers })
}

/** The whole service, listening to `oc_team`, whose members (alice alone) are the allowed list. */
export async function serveTeam({
  judge,
  worker = () => say('Done.'),
  options = {},
  sources = {},
  policy = {},
  env = {},
}) {
  const feishu = await startFeishu({ pingSeconds: 0.6 })
  onTestFinished(() => feishu.close())
  const model = await startModel((request) =>
    request.tools.includes('decide') ? mainSession(request, judge) : worker(request),
  )
  onTestFinished(() => model.close())
  const alice = feishu.person('alice')
  const team = feishu.group('team', [alice])
  const folder = scratchFolder()
  const settings = {
    model: { baseUrl: model.url, apiKeyEnv: null },
    sources: { feishu: { kind: 'feishu', ...feishu.options, chats: { oc_team: 'mentions' }, ...options }, ...sources },
    policy: { sources: { feishu: { sync: { chat: team.id } }, ...policy } },
  }
  const start = async () => {
    const service = await startTestService(settings, { folder, env: { ...feishu.env, ...env } })
    await expect.poll(() => feishu.socket.connected).toBe(true)
    return { ...service, tickets: async () => (await service.get('/api/tickets')).items }
  }
  return { feishu, model, alice, team, start, said: () => feishu.sent().map(({ text }) => text) }
}
