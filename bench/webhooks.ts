import assert from 'node:assert/strict'
import { sign } from '@octokit/webhooks-methods'
import { startGitHub } from '../src/standins/github/github.ts'
import { startBoss } from './baselines/boss.ts'
import { scratchFolder } from './harness/folders.ts'
import { Connection, CONNECTIONS, TOKEN } from './harness/load.ts'
import { inTurns, median, samples, timed } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { seed } from './harness/seeder.ts'
import { startService } from './harness/service.ts'
import { PERSON, textNumbered } from './harness/traffic.ts'

const REPOSITORY = 'acme/widgets'
const TICKETS = 200
const DELIVERIES = 3000
const ONE_BY_ONE = 50
const LONG_REPORT_ROWS = 400
const TURNS = { warmUp: 1, rounds: 3 }
const BOT = 'coverage[bot]'

const issueText = (n: number) => `<!-- Please search for an earlier report first. -->
### What happens

${textNumbered(n)} See [the guide](https://example.com/guide/${n}).

\`\`\`sh
npm test -- widget${n}
\`\`\`

- [x] I tried the latest release
- [ ] I can send a fix`

/** As a coverage bot writes it. */
function reportText(n: number, rows: number): string {
  const row = (file: number) =>
    `| [src/widget${file}.ts](https://example.com/${n}/${file}) | \`${file % 97}%\` | +0.1% |`
  const table = [
    '| File | Lines | Change |',
    '| --- | --- | --- |',
    ...Array.from({ length: rows }, (_, file) => row(file)),
  ]
  return `<!-- report ${n} -->\n## Coverage\n\n${textNumbered(n)}\n\n<details><summary>Files</summary>\n\n${table.join('\n')}\n\n</details>`
}

export default async function webhooks(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const github = parts.adopt(await startGitHub(), (each) => each.close())
  const repository = github.createRepository(REPOSITORY, { files: { 'README.md': '# widgets\n' }, writers: [PERSON] })
  const issues = Array.from({ length: 2 * TICKETS }, (_, n) =>
    repository.openIssue(PERSON, { title: `Widget ${n}`, body: issueText(n) }),
  )
  const folder = parts.use(scratchFolder()).path
  await seed(folder, (seeder) =>
    seeder.waitingTickets(TICKETS, { source: 'github', threadOf: (n) => issues[2 * n]?.key ?? '' }),
  )
  github.advance(2000)
  // Polling would find the same comments, and take some of them in before their delivery.
  const source = { ...github.sourceEntry(REPOSITORY), polling: { seconds: 3600 }, webhookSecretEnv: 'SECRET' }
  const settings = { sources: { github: source }, policy: { sources: { github: { allowed: [PERSON] } } } }
  const service = parts.use(await startService(folder, settings, { GITHUB_TOKEN: github.token, SECRET: TOKEN }))
  const boss = parts.use(await startBoss())
  github.webhooks.sendTo(`http://127.0.0.1:${service.port}/hooks/github`, TOKEN)
  github.webhooks.hold()

  let made = 0
  /** Every second comment is a bot's on a Ticket's issue, and the others are people's talk elsewhere. */
  function deliveries(count: number, reportRows: number, step = 1) {
    for (let n = 0; n < count * step; n += step, made++) {
      const issue = issues[n % issues.length]
      if (n % 2 === 0) issue?.comment(BOT, reportText(made, reportRows))
      else issue?.comment(`visitor-${n % 500}`, textNumbered(made))
    }
    return Promise.all(
      github.webhooks.deliveries.splice(0).map(async ({ id, event, body }) => {
        const headers = `x-github-delivery: ${id}\r\nx-github-event: ${event}\r\nx-hub-signature-256: ${await sign(TOKEN, body)}\r\n`
        return (connection: Connection) => connection.request('POST', '/hooks/github', body, headers)
      }),
    )
  }

  let batch: Awaited<ReturnType<typeof deliveries>> = []
  async function rate(port: number): Promise<number> {
    const left = batch.values()
    const sender = async () => {
      using connection = await Connection.open(port)
      for (const send of left) await send(connection)
    }
    return (DELIVERIES * 1000) / (await timed(() => Promise.all(Array.from({ length: CONNECTIONS }, sender))))
  }
  const { ours, queued } = await inTurns(TURNS, {
    ours: async () => ((batch = await deliveries(DELIVERIES, 3)), rate(service.port)),
    queued: () => rate(boss.port),
  })

  async function oneByOne(what: string, reportRows: number): Promise<Row> {
    const sends = await deliveries(ONE_BY_ONE, reportRows, 2)
    const on = async (port: number) => {
      using connection = await Connection.open(port)
      return median(await samples(ONE_BY_ONE, (n) => timed(async () => sends[n]?.(connection))))
    }
    return {
      what,
      unit: 'ms',
      figure: await on(service.port),
      baseline: { name: 'pg-boss', figure: await on(boss.port) },
    }
  }
  const rows = [
    {
      what: 'GitHub webhooks',
      unit: '/s',
      figure: median(ours),
      baseline: { name: 'pg-boss', figure: median(queued) },
    },
    await oneByOne("A bot's report of 0.6 KB by webhook, idle, median", 3),
    await oneByOne('The same, of 30 KB', LONG_REPORT_ROWS),
  ]

  const filtered = ((TURNS.warmUp + TURNS.rounds) * DELIVERIES) / 2
  await boss.verify(made)
  service.verify(made - filtered, TICKETS)
  assert.equal(service.count('filtered'), filtered)
  return rows
}
