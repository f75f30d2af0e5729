import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { realpathSync } from 'node:fs'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../support/service.ts'
import { runChaos } from './chaos.ts'
import { CHECKS, repeatsInWindow, violationsIn } from './checks.ts'
import type { Evidence } from './evidence.ts'
import { processesIn } from './processes.ts'

let run: Awaited<ReturnType<typeof runChaos>>
beforeAll(async () => {
  run = await runChaos({ kills: 8, seed: 2, nodes: 1 })
}, 600_000)

test('through kills and faults, nothing is lost, repeated, stuck or left behind', () => {
  expect(run.violations, `See ${run.kept}`).toEqual({})
  expect(run.figures.havoc).toMatchObject({ kills: 8 })
})

const [EVENTS, TICKETS, MESSAGES, PULLS, STUCK, CRASHES, PROCESSES] = Object.keys(CHECKS)
const without = (items, fits) => items.splice(items.findIndex(fits), 1)
const twice = (items, fits) => items.push({ ...items.find(fits) })
const acknowledgement = ({ text }) => text === 'On change-10'
const merged = ({ outcome }) => outcome === 'merged'

test.for<[string, string, (evidence: Evidence) => unknown]>([
  ['a lost event', EVENTS, ({ triggers }) => without(triggers, ({ text }) => text === '[question 20]')],
  ['an event stored twice', EVENTS, ({ triggers }) => twice(triggers, ({ text }) => text === '[question 20]')],
  ['a request with no Ticket', TICKETS, ({ tickets }) => without(tickets, merged)],
  ['a second Ticket', TICKETS, ({ tickets }) => twice(tickets, merged)],
  ['a Ticket that nobody asked for', TICKETS, ({ tickets }) => tickets.push({ id: 't-1', outcome: 'completed' })],
  ['a lost message', MESSAGES, ({ messages }) => without(messages, acknowledgement)],
  ['a repeated message', MESSAGES, ({ messages }) => twice(messages, acknowledgement)],
  ['a repeated notice', MESSAGES, ({ messages }) => twice(messages, ({ text }) => text.startsWith('Stopped.'))],
  ['a lost pull request', PULLS, ({ pullRequests }) => pullRequests.splice(0)],
  ['a second pull request', PULLS, ({ pullRequests }) => pullRequests.push(...pullRequests)],
  ['a person left waiting', STUCK, ({ ledger }) => ledger.unfinished.set(1, 'an answer')],
  ['an open Ticket', STUCK, ({ tickets }) => (tickets[0].outcome = null)],
  ['an undecided Trigger', STUCK, ({ triggers }) => (triggers[0].disposition.state = 'queued')],
  ['an unsent write', STUCK, ({ writes }) => (writes[0].state = 'sending')],
  ['a problem that stays', STUCK, ({ status }) => status.problems.push({ message: 'Down' })],
  ['a crash', CRASHES, ({ crashes }) => crashes.push('Uncaught')],
  ['a process', PROCESSES, ({ processes }) => processes.push('sleep')],
])('the checks notice %s', ([, check, spoil]) => {
  const evidence = structuredClone(run.evidence)
  spoil(evidence)
  expect(violationsIn(evidence)).toHaveProperty([check])
})

test('a repeat is counted apart only when it comes as a frozen node wakes', () => {
  const evidence = structuredClone(run.evidence)
  const at = Date.now() + 60_000
  evidence.messages.push({ text: 'On change-10', at })
  const verdict = (thaw: number) =>
    [repeatsInWindow, (each) => Object.keys(violationsIn(each))].map((f) => f({ ...evidence, thaws: [thaw] }).length)
  expect([verdict(at - 100), verdict(at - 30_000)]).toEqual([
    [1, 0],
    [0, 1],
  ])
})

test('a process that was left in the folder is found, and no other', async () => {
  const folder = realpathSync(scratchFolder())
  const stray = spawn('sleep', ['600'], { cwd: folder, detached: true })
  onTestFinished(() => void stray.kill())
  await once(stray, 'spawn')
  expect(await processesIn(folder)).toMatchObject([{ pid: stray.pid }])
})
