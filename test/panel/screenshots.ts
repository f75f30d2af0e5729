// Writes the README's screenshots from the example day: `npm run screenshots`.
import { execaSync } from 'execa'
import { signInLink } from '../../src/api/service-file.ts'
import { dayOf } from '../../src/domain/usage.ts'
import { installSystemPackages } from '../../src/setup/system-packages.ts'
import { addUsage } from '../../src/store/queries/usage.ts'
import { packageFile } from '../../src/support/package-files.ts'
import { seeded } from '../support/random.ts'
import { launchBrowser } from './browser.ts'
import { startExample } from './example.ts'

const HOUR_MS = 3_600_000
/** Before each piece of work. They add up to the 23 hours that the service's clock starts behind. */
const HOURS_PASSING = [3, 6, 7, 3, 2, 1, 1, 0]
const realNow = Date.now

/** The example spread over a day, with other talk and a fortnight's token use, so that the charts show something. */
async function startExampleDay(language: 'en' | 'zh') {
  const random = seeded(7).next
  const passing = [...HOURS_PASSING]
  let behind = passing.reduce((sum, hours) => sum + hours)
  Date.now = () => realNow() - behind * HOUR_MS
  const example = await startExample(language, async ({ post, words }) => {
    for (let hours = passing.shift() ?? 0; hours > 0; hours--) {
      behind -= 1
      for (let count = Math.floor(random() * (behind > 9 && behind < 16 ? 2 : 7)); count > 0; count--) {
        const event = { thread: 'deploys', actor: { id: 'deploy', bot: true }, text: words.chatter, addressed: false }
        await post('/api/sources/local/events', { id: `${behind}-${count}`, ...event })
      }
    }
  })
  await example.context.store.transact(async ({ db }) => {
    for (let ago = 0; ago < 14; ago++) {
      const input = Math.round((ago % 7 > 4 ? 0.5e6 : 3e6) * (1 + random()))
      await addUsage(db, 'evals', dayOf(Date.now()) - ago, { input, cached: input * 3, output: 200_000 })
    }
  })
  return example
}

// Without it, the Chinese picture would be rows of empty boxes.
await installSystemPackages({ progress: console.log, confirm: async () => true }, process.env.PATH, {
  subject: 'The screenshots need',
  missing: () =>
    process.platform !== 'linux' || execaSync({ reject: false })`fc-list :lang=zh`.stdout ? [] : ['fonts-noto-cjk'],
})
await using browser = await launchBrowser()
for (const [language, locale, file] of [
  ['en', 'en', 'panel.png'],
  ['zh', 'zh-CN', 'panel.zh-CN.png'],
] as const) {
  const example = await startExampleDay(language)
  try {
    const page = await browser.newPage({ locale, viewport: { width: 1200, height: 820 }, deviceScaleFactor: 1.5 })
    await page.goto(signInLink(example.url, example.token))
    await page.getByText(example.words.working[0]).waitFor()
    await page.screenshot({ path: packageFile(`docs/images/${file}`) })
  } finally {
    await example.stop()
  }
}
