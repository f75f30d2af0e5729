import { Hono } from 'hono'
import { renderBranch, renderCheckRun, renderCombinedStatus, renderJob, renderWorkflowRun } from './render-ci.ts'
import type { Check } from './repository.ts'
import { type Call, type Env, numberIn, pageOf, type Routes } from './routing.ts'
import { ApiError, found } from './world.ts'

const checkOf = (c: Call) => found(c.var.repository.checks.find(({ id }) => id === numberIn(c, 'id')))

function checksOn(c: Call, ref: string | undefined, ...kinds: Check['via'][]): Check[] {
  const { repository } = c.var
  const sha = ref && !/^[\da-f]{40}$/.test(ref) ? repository.head(ref) : ref
  return repository.checks.filter((check) => check.sha === (sha ?? check.sha) && kinds.includes(check.via))
}

/** Branches, and CI's three feeds. */
export function commitRoutes(): Routes {
  const routes = new Hono<Env>()
  routes.get('/branches/:name{.+}', (c) => {
    const name = c.req.param('name')
    return c.json(renderBranch(c.var.repository, name, found(c.var.repository.head(name))))
  })
  routes.post('/git/refs', () => {
    throw new ApiError(422, 'Invalid request: the stand-in takes branches only by git')
  })
  routes.get('/commits/:ref/check-runs', (c) => {
    // A workflow that awaits approval has no jobs yet.
    const checks = checksOn(c, c.req.param('ref'), 'actions', 'app').filter(
      ({ via, result }) => via === 'app' || result !== 'action_required',
    )
    const runs = pageOf(c, checks).map((check) => renderCheckRun(c.var.repository, check))
    return c.json({ total_count: checks.length, check_runs: runs })
  })
  routes.get('/commits/:ref/status', (c) => {
    const ref = c.req.param('ref')
    return c.json(renderCombinedStatus(c.var.repository, ref, checksOn(c, ref, 'status')))
  })
  routes.get('/check-runs/:id', (c) => c.json(renderCheckRun(c.var.repository, checkOf(c))))
  routes.get('/actions/runs', (c) => {
    const checks = checksOn(c, c.req.query('head_sha'), 'actions')
    const runs = pageOf(c, checks).map((check) => renderWorkflowRun(c.var.repository, check))
    return c.json({ total_count: checks.length, workflow_runs: runs })
  })
  routes.get('/actions/runs/:id/jobs', (c) =>
    c.json({ total_count: 1, jobs: [renderJob(c.var.repository, checkOf(c))] }),
  )
  routes.get('/actions/jobs/:id/logs', (c) => {
    const check = checkOf(c)
    return c.redirect(`${c.var.repository.url}/logs/${found(check.via === 'actions' ? check.id : undefined)}`)
  })
  return routes
}
