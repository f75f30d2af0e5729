import { describe, expect, test } from 'vitest'
import { conformanceChecks } from '../../src/sources/conformance/suite.ts'
import kind from '../../src/sources/feishu/source.ts'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'

describe.for(['with', 'without'])('%s the long connection', (connection) => {
  const checks = conformanceChecks({
    kind,
    async setUp() {
      let ticks = 0
      const now = () => Date.now() + ticks++
      const feishu = await startFeishu({ now })
      const team = feishu.group('team')
      if (connection === 'without') feishu.faults.fail(/ws\/endpoint/, { times: Infinity })
      return {
        options: { ...feishu.options, chats: { [team.id]: 'all' }, pollSeconds: 0.02 },
        host: { secrets: feishu.env, now },
        mention: '@helper',
        happen: (text) => void team.say(feishu.person('alice'), `@helper ${text}`),
        written: () => feishu.sent().map(({ text }) => text),
        close: () => feishu.close(),
      }
    },
  })
  test.for(checks)('$name', ({ run }) => expect(run()).resolves.toBeUndefined())
})
