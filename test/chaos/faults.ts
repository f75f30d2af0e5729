import { fail, type Reply } from '../../src/standins/model/script.ts'
import { pause } from '../../src/support/backoff.ts'
import type { seeded } from '../support/random.ts'
import type { Stage } from './stage.ts'

const WRITE = /^(POST|PATCH) \/(repos|open-apis\/im)/

/** Makes the stand-ins tell of each moment at which the service is in the midst of something. */
export function watchMoments({ github, repository, feishu, model, moments }: Stage): void {
  const before = (object, method: string, seen: (...args) => void) => {
    const original = object[method].bind(object)
    object[method] = (...args) => (seen(...args), original(...args))
  }
  before(github.traffic, 'serve', ({ method, url }) => {
    if (method !== 'GET' && url.includes('/repos/')) moments.emit('write')
  })
  before(repository, 'takesPushFrom', () => moments.emit('push'))
  before(github.webhooks, 'redeliver', () => moments.emit('intake'))
  before(feishu.faults.requests, 'push', (request) => WRITE.test(request) && moments.emit('write'))
  before(model, 'script', ({ tools }) => {
    moments.emit(tools.includes('decide') ? 'eval' : 'turn')
    // It would keep every conversation.
    model.requests.length = 0
  })
}

/** Makes the stand-ins misbehave, one way every so often, until `enough`. Answers how often it was each way. */
export async function misbehave(stage: Stage, { pick, below }: ReturnType<typeof seeded>, enough: AbortSignal) {
  const { github, feishu, model } = stage
  const { traffic, webhooks } = github
  const script = model.script
  const spoilers: ((reply: Reply) => Reply)[] = []
  model.script = async (request) => (spoilers.shift() ?? ((reply) => reply))(await script(request))
  const spoil = (spoiler: (reply: Reply) => Reply) => spoilers.splice(0, 1, spoiler)

  const ways = {
    'GitHub fails': () => traffic.fail({ status: pick([500, 502, 503]), times: 1 + below(3) }),
    'GitHub refuses a write': () => traffic.fail({ match: WRITE, status: 502 }),
    'GitHub fails after taking a write': () => traffic.fail({ match: WRITE, afterTaking: true }),
    'GitHub takes a write late': () => traffic.fail({ match: WRITE, delayMs: 500 + below(4000) }),
    'GitHub lets a read time out': () => traffic.fail({ match: /^GET/, delayMs: 10_000, status: 504 }),
    'GitHub rate-limits': () => traffic.fail({ retryAfterSeconds: 1 }),
    'webhooks are lost, or come twice': () => (webhooks.copies = below(3)),
    'webhooks come backwards': () => {
      webhooks.hold()
      setTimeout(() => webhooks.release((held) => held.toReversed()), 2000).unref()
    },
    'Feishu fails': () => feishu.faults.fail(/./, { times: 1 + below(3) }),
    'Feishu fails after taking a write': () => feishu.faults.fail(WRITE, { afterTaking: true }),
    'Feishu rate-limits': () => feishu.faults.rateLimit(/im\/v1/),
    'Feishu is slow': () => {
      feishu.faults.delayMs = 300
      setTimeout(() => (feishu.faults.delayMs = 0), 2000).unref()
    },
    'Feishu drops the socket': () => feishu.socket.drop(),
    'Feishu expires its tokens': () => feishu.expireTokens(),
    'Feishu events come backwards': () => {
      feishu.socket.hold()
      setTimeout(() => feishu.socket.release('reversed'), 2000).unref()
    },
    'the model fails': () => spoil(() => fail(pick([500, 503]))),
    'the model rate-limits': () => spoil(() => ({ ...fail(429), retryAfterSeconds: 1 })),
    'the model breaks off': () => spoil((reply) => ({ ...reply, broken: true })),
    'the model times out': () => spoil((reply) => ({ ...reply, delayMs: 9000, broken: true })),
  }
  const counts: Record<string, number> = {}
  // Paced by the service's own activity, or a slow machine would meet nothing but faults.
  let due = 0
  const tick = () => {
    if (due-- > 0) return
    due = 1 + below(4)
    const way = pick(Object.keys(ways))
    counts[way] = (counts[way] ?? 0) + 1
    ways[way]()
  }
  for (const moment of ['write', 'turn']) stage.moments.on(moment, tick)
  while (!enough.aborted) await pause(3_600_000, enough)
  for (const moment of ['write', 'turn']) stage.moments.off(moment, tick)

  traffic.heal()
  feishu.faults.clear()
  webhooks.copies = 1
  spoilers.length = 0
  return counts
}
