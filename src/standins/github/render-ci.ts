import { apiUrlOf, links, renderRepository, renderUser, time } from './render.ts'
import type { Check, Repository } from './repository.ts'

function renderProgress(repository: Repository, check: Check) {
  const pending = check.result === 'pending'
  return {
    id: check.id,
    node_id: `C_${check.id}`,
    name: check.name,
    head_sha: check.sha,
    url: `${apiUrlOf(repository)}/check-runs/${check.id}`,
    html_url: `${repository.url}/runs/${check.id}`,
    status: pending ? 'in_progress' : 'completed',
    conclusion: pending ? null : check.result,
    started_at: time(check.at),
    completed_at: pending ? null : time(check.at),
  }
}

export function renderApp(owner: object, url: string, id: number, slug: string) {
  const constants = { description: null, permissions: {}, events: [], created_at: time(0), updated_at: time(0) }
  return { ...links(url, 'external html'), ...constants, id, node_id: `A_${id}`, slug, name: slug, owner }
}

export function renderCheckRun(repository: Repository, check: Check) {
  const { world, url } = repository
  const summary = check.via === 'app' ? check.log : null
  const slug = check.via === 'app' ? 'other-ci' : 'github-actions'
  return {
    ...renderProgress(repository, check),
    details_url: null,
    external_id: null,
    check_suite: { id: check.id },
    pull_requests: [],
    output: { title: null, summary, text: null, annotations_count: 0, annotations_url: url },
    app: renderApp(renderUser(world, repository.owner), url, 1, slug),
  }
}

/** Each job is a workflow run of its own, and shares its id with that run and with its check run. */
export function renderJob(repository: Repository, check: Check) {
  return {
    ...links(apiUrlOf(repository), 'run check_run'),
    ...renderProgress(repository, check),
    runner_id: null,
    runner_name: null,
    runner_group_id: null,
    runner_group_name: null,
    workflow_name: null,
    head_branch: null,
    labels: [],
    run_id: check.id,
    created_at: time(check.at),
  }
}

export function renderWorkflowRun(repository: Repository, check: Check) {
  return {
    ...links(apiUrlOf(repository), 'jobs logs check_suite cancel rerun artifacts workflow'),
    ...renderProgress(repository, check),
    head_branch: null,
    head_commit: null,
    pull_requests: [],
    run_number: 1,
    event: 'push',
    repository: renderRepository(repository),
    head_repository: renderRepository(repository),
    workflow_id: check.id,
    check_suite_id: check.id,
    display_title: check.name,
    path: '.github/workflows/ci.yml',
    created_at: time(check.at),
    updated_at: time(check.at),
  }
}

export function renderCombinedStatus(repository: Repository, sha: string, checks: Check[]) {
  const url = `${apiUrlOf(repository)}/commits/${sha}`
  const statuses = checks.map((check) => ({
    id: check.id,
    node_id: `S_${check.id}`,
    context: check.name,
    state: check.result === 'pending' || check.result === 'success' ? check.result : 'failure',
    description: check.log || null,
    target_url: `${repository.url}/statuses/${check.id}`,
    url,
    avatar_url: null,
    created_at: time(check.at),
    updated_at: time(check.at),
  }))
  const states = statuses.map((status) => status.state)
  const state = ['failure', 'pending', 'success'].find((candidate) => states.includes(candidate)) ?? 'pending'
  const rest = { url, commit_url: url, repository: renderRepository(repository) }
  return { state, sha, statuses, total_count: statuses.length, ...rest }
}

export function renderBranch(repository: Repository, name: string, sha: string) {
  const url = `${apiUrlOf(repository)}/commits/${sha}`
  const content = { author: null, committer: null, comment_count: 0, message: '', tree: { sha, url }, url }
  const people = { author: null, committer: null }
  return {
    name,
    commit: { ...links(url, 'html comments'), ...people, url, sha, node_id: sha, commit: content, parents: [] },
    protected: repository.protectedBranches.has(name),
    _links: { html: url, self: url },
    protection: {},
    protection_url: url,
  }
}
