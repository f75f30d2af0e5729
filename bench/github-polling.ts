import { setTimeout as sleep } from 'node:timers/promises'
import { startInstance } from '../src/sources/conformance/instance.ts'
import { MemoryHost } from '../src/sources/conformance/memory-host.ts'
import kind from '../src/sources/github/source.ts'
import { type GitHub, startGitHub } from '../src/standins/github/github.ts'
import type { Repository } from '../src/standins/github/repository.ts'
import type { Row } from './harness/report.ts'

const DAY = 86_400_000
/** Steps by the golden ratio fall evenly over the polling cycle, and the same way each time. */
const GOLDEN = 0.618034

/**
 * Polling alone against the stand-in, with a host in memory. Each open Ticket has a pull request whose CI has passed.
 * Delays are taken with the default settings, straight after a restart, while everything else is being asked for again.
 */
async function measureGitHubPolling({
  repositories = 200,
  tickets = 500,
  active = 10,
  mentions = 30,
  latencyMs = 150,
} = {}) {
  const github = await startGitHub()
  const secrets = { GITHUB_TOKEN: github.token }
  const host = new MemoryHost({ secrets })
  const all = populate(github, host, repositories, tickets)
  const options = { repositories: ['acme/*'], apiUrl: github.apiUrl }
  try {
    github.traffic.quota.limit = Number.MAX_SAFE_INTEGER
    const hurried = { ...options, polling: { seconds: 0.2, requestsPerMinute: 600_000 } }
    const watched = repositories + tickets
    await pollRounds(github, host, hurried, watched, 1)
    const [before, warm, idle] = await pollRounds(github, host, hurried, watched, 2)
    secrets.GITHUB_TOKEN = github.accounts.classicToken('helper')
    const [old, renewed] = await pollRounds(github, host, hurried, watched, 1)
    const quota = {
      chargedByNewToken: renewed!.charged - old!.charged,
      chargedByRestart: warm!.charged - before!.charged,
      idleRequests: idle!.requests - warm!.requests,
      idleCharged: idle!.charged + idle!.graphql - warm!.charged - warm!.graphql,
    }

    Object.assign(github.traffic.quota, { limit: 5000, used: 0 })
    github.traffic.latencyMs = latencyMs
    const delays = await measureDelays(github, host, options, all.slice(0, active), mentions, repositories)
    return { repositories, tickets, active: Math.min(active, repositories), latencyMs, ...delays, ...quota }
  } finally {
    await github.close()
  }
}

function populate(github: GitHub, host: MemoryHost, repositories: number, tickets: number): Repository[] {
  github.advance(-DAY)
  const all = Array.from({ length: repositories }, (_, index) => github.createRepository(`acme/project-${index}`))
  for (let index = 0; index < tickets; index++) {
    const repository = all[index % repositories]!
    repository.push('helper', `agent/${index}`, { 'change.txt': String(index) })
    const pull = repository.openPullRequest('helper', { title: 'A change', branch: `agent/${index}` })
    if (pull.mergeable) pull.ci({ name: 'test', result: 'success' })
    host.subscribe(pull.key)
  }
  github.advance(DAY)
  return all
}

/** Starts an instance, and gives GitHub's counts before it and after each time that everything has been looked at. */
async function pollRounds(github: GitHub, host: MemoryHost, options: object, watched: number, rounds: number) {
  const counts = [{ ...github.traffic.counts }]
  const visits = new Map<string, number>()
  const notice = ({ path }: { path: string }) => {
    if (/\/(pulls|status)\?/.test(path)) visits.set(path, (visits.get(path) ?? 0) + 1)
  }
  github.traffic.on('exchange', notice)
  const instance = startInstance(kind, options, host)
  for (let round = 1; round <= rounds; round++) {
    do await sleep(500)
    while ([...visits.values()].filter((count) => count >= round).length < watched)
    counts.push({ ...github.traffic.counts })
  }
  await instance.stop()
  github.traffic.off('exchange', notice)
  return counts
}

async function measureDelays(
  github: GitHub,
  host: MemoryHost,
  options: object,
  active: Repository[],
  mentions: number,
  repositories: number,
) {
  const issues = active.map((repository) => repository.openIssue('alice', { title: 'A question' }))
  const instance = startInstance(kind, options, host)
  // A repository counts as active until its first look.
  await sleep(repositories * 150)
  const [begun, requests] = [performance.now(), github.traffic.counts.requests]
  const waits: Promise<number>[] = []
  for (let index = 0; index < mentions; index++) {
    await sleep(2000 + 2000 * ((index * GOLDEN) % 1))
    const { id } = issues[index % issues.length]!.comment('alice', '@helper have a look')
    waits.push(delayOf(host, `comment:${id}`))
  }
  const delays = (await Promise.all(waits)).sort((a, b) => a - b)
  const requestsPerMinute = ((github.traffic.counts.requests - requests) * 60_000) / (performance.now() - begun)
  await instance.stop()
  return {
    meanDelayMs: Math.round(delays.reduce((sum, delay) => sum + delay) / delays.length),
    longestDelayMs: Math.round(delays.at(-1)!),
    requestsPerMinute: Math.round(requestsPerMinute),
  }
}

async function delayOf(host: MemoryHost, eventId: string): Promise<number> {
  const begun = performance.now()
  while (!(await host.known(eventId))) await sleep(10)
  return performance.now() - begun
}

export default async function run(): Promise<Row[]> {
  const small = await measureGitHubPolling({ repositories: 1, tickets: 3, mentions: 13 })
  const large = await measureGitHubPolling()
  const size = '200 repositories, 500 open Tickets'
  const delay = (what: string, figure: number): Row => ({
    what: `Mention to Trigger by polling, ${what}`,
    unit: 'ms',
    figure,
  })
  const used = (by: string, figure: number): Row => ({ what: `Quota used by ${by}`, unit: 'requests', figure })
  return [
    delay('mean, 1 repository', small.meanDelayMs),
    delay(`mean, ${size}`, large.meanDelayMs),
    delay(`longest, ${size}`, large.longestDelayMs),
    { what: `Requests to GitHub, ${size}`, unit: '/min', figure: large.requestsPerMinute },
    used('a restart, 1 repository', small.chargedByRestart),
    used(`a restart, ${size}`, large.chargedByRestart),
    used('a new token, 1 repository', small.chargedByNewToken),
    used(`a new token, ${size}`, large.chargedByNewToken),
    used(`an idle round of ${large.idleRequests} requests`, large.idleCharged),
  ]
}
