import { z } from 'zod'
import type { Api } from '../api/client.ts'
import { isDenial, tolerate } from '../api/errors.ts'
import { lasting } from '../api/lasting.ts'
import { time } from '../api/shapes.ts'
import { fetchLog } from './log.ts'

/** One check of a commit, from whichever feed. */
export interface Result {
  name: string
  state: 'pending' | 'passed' | 'failed'
  /** In GitHub's word. */
  outcome: string
  at: number
  url?: string | null
  /** The log, or what else the check says of itself. Empty where that is gone or forbidden. */
  details: () => Promise<string>
}

const progress = z.object({
  id: z.number(),
  name: z.string().nullish(),
  html_url: z.string().nullish(),
  conclusion: z.string().nullish(),
})
const checkRun = progress.extend({
  completed_at: time.nullish(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
})
const workflowRun = progress.extend({
  /** A run that awaits a maintainer's approval is `completed`, though it has not begun. */
  conclusion: progress.shape.conclusion.transform((word) => (word === 'action_required' ? null : word)),
  updated_at: time,
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.number().optional(),
})
const status = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
  updated_at: time,
})
const checkRuns = lasting(z.object({ check_runs: z.array(checkRun) }).transform((page) => page.check_runs))
const workflowRuns = lasting(z.object({ workflow_runs: z.array(workflowRun) }).transform((page) => page.workflow_runs))
const statuses = lasting(z.object({ statuses: z.array(status) }).transform((page) => page.statuses))
const jobs = z.object({ jobs: z.array(progress) }).transform((page) => page.jobs)
const words = z.string().nullish()
const checkOutput = z.object({ output: z.object({ title: words, summary: words, text: words }) })

/** A refusal is charged to the quota each time, so a forbidden feed is left alone for a while. */
const FORBIDDEN_MS = 6 * 3_600_000

function stateOf(outcome: string | null | undefined): Result['state'] {
  if (!outcome || outcome === 'pending') return 'pending'
  return ['success', 'neutral', 'skipped'].includes(outcome) ? 'passed' : 'failed'
}

function resultOf(run: z.infer<typeof progress>, at: number, details: () => Promise<string>): Result {
  return {
    name: run.name ?? 'workflow',
    state: stateOf(run.conclusion),
    outcome: run.conclusion ?? 'pending',
    url: run.html_url,
    at,
    details: async () => (await details().catch(tolerate(403, 404, 410))) ?? '',
  }
}

/** Reads check runs, statuses and workflow runs as one list. Fine-grained tokens cannot read the first. */
export class CiResults {
  readonly #api: Api
  readonly #forbiddenUntil = new Map<string, number>()

  constructor(api: Api) {
    this.#api = api
  }

  async of(repository: string, sha: string): Promise<Result[]> {
    const [checks, reported, workflows] = await Promise.all([
      this.#feed(repository, 'checks', `commits/${sha}/check-runs?per_page=100`, checkRuns),
      this.#feed(repository, 'statuses', `commits/${sha}/status?per_page=100`, statuses),
      this.#feed(repository, 'actions', `actions/runs?head_sha=${sha}&per_page=100`, workflowRuns),
    ])
    const superseded = (run: (typeof workflows)[number]) =>
      workflows.some(
        ({ id, workflow_id, event }) => id > run.id && workflow_id === run.workflow_id && event === run.event,
      )
    const oldSuites = new Set(workflows.filter(superseded).flatMap((run) => run.check_suite_id ?? []))
    const suites = new Set(checks.flatMap((check) => check.check_suite?.id ?? []))
    // A running workflow may have jobs still to come, and one that could not start has none.
    const unlisted = workflows.filter(
      (run) => !superseded(run) && !(run.conclusion && suites.has(run.check_suite_id ?? 0)),
    )

    const results = [
      ...checks
        .filter((check) => !oldSuites.has(check.check_suite?.id ?? 0))
        .map((check) => resultOf(check, check.completed_at ?? 0, () => this.#checkDetails(repository, check))),
      ...unlisted.map((run) => resultOf(run, run.updated_at, () => this.#workflowDetails(repository, run.id))),
      ...reported.map(({ context, state, target_url, updated_at, description }) =>
        resultOf(
          { id: 0, name: context, conclusion: state, html_url: target_url },
          updated_at,
          async () => description ?? '',
        ),
      ),
    ]
    const ran = new Set(results.filter(({ outcome }) => outcome !== 'cancelled').map(({ name }) => name))
    return results.filter(({ name, outcome }) => outcome !== 'cancelled' || !ran.has(name))
  }

  async #feed<T>(repository: string, feed: string, path: string, schema: z.ZodType<T[]>): Promise<T[]> {
    const key = `${repository} ${feed}`
    if ((this.#forbiddenUntil.get(key) ?? 0) > Date.now()) return []
    try {
      return await this.#api.list(`/repos/${repository}/${path}`, schema)
    } catch (error) {
      if (!isDenial(error, 403, 404)) throw error
      // Enterprise Server may have Actions turned off. Elsewhere a 404 is a commit that GitHub does not have yet.
      if (error.status === 403 || feed === 'actions') this.#forbiddenUntil.set(key, Date.now() + FORBIDDEN_MS)
      return []
    }
  }

  async #checkDetails(repository: string, check: z.infer<typeof checkRun>): Promise<string> {
    if (check.app?.slug === 'github-actions') return fetchLog(this.#api, repository, check.id)
    const { output } = await this.#api.get(`/repos/${repository}/check-runs/${check.id}`, checkOutput)
    return [output.title, output.summary, output.text].filter(Boolean).join('\n')
  }

  async #workflowDetails(repository: string, run: number): Promise<string> {
    const all = await this.#api.list(`/repos/${repository}/actions/runs/${run}/jobs?per_page=100`, jobs)
    const job =
      all.find(({ conclusion }) => conclusion === 'failure') ??
      all.find(({ conclusion }) => stateOf(conclusion) === 'failed')
    return job ? fetchLog(this.#api, repository, job.id) : ''
  }
}
