import { Hono } from 'hono'
import { z } from 'zod'
import { renderFiles, renderInlineComment, renderPull, renderPullSummary, renderReview } from './render-pulls.ts'
import { addReaction } from './routes-issues.ts'
import { bodyOf, type Call, callerOf, type Env, inState, listed, numberIn, pageOf, type Routes } from './routing.ts'
import { ApiError, found } from './world.ts'

const optional = z.string().optional()
const newPull = z.object({
  title: z.string().min(1).max(256),
  head: z.string(),
  base: z.string(),
  body: optional,
  draft: z.boolean().optional(),
})
const newReview = z.object({
  body: optional,
  event: z.enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']),
  comments: z.array(z.object({ path: z.string(), line: z.int(), body: z.string() })).default([]),
})
const STATES = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' } as const

const pullOf = (c: Call) => found(c.var.repository.pullRequests.find((pull) => pull.number === numberIn(c, 'number')))
const commentsOf = (c: Call) => c.var.repository.pullRequests.flatMap((pull) => pull.inlineComments)
const commentOf = (c: Call) => found(commentsOf(c).find(({ id }) => id === numberIn(c, 'id')))

export function pullRoutes(): Routes {
  const routes = new Hono<Env>()
  routes.get('/pulls', (c) => {
    const head = c.req.query('head')?.toLowerCase()
    const pulls = c.var.repository.pullRequests
      .filter(inState(c))
      .filter((pull) => !head || head === `${pull.from.owner.login}:${pull.branch}`.toLowerCase())
    return c.json(listed(c, pulls, (pull) => pull.updatedAt, 'desc').map(renderPullSummary))
  })
  routes.post('/pulls', async (c) => {
    const { repository } = c.var
    const { head, ...draft } = await bodyOf(c, newPull)
    const [branch = '', owner = repository.owner.login] = head.split(':').reverse()
    const from = found(repository.world.findRepository(repository.name.replace(/^[^/]+/, owner)))
    return c.json(renderPull(repository.openPullRequest(callerOf(c), { ...draft, branch, from })), 201)
  })
  routes.get('/pulls/comments', (c) =>
    c.json(listed(c, commentsOf(c), (comment) => comment.changedAt).map(renderInlineComment)),
  )
  routes.post('/pulls/comments/:id/reactions', (c) => addReaction(c, commentOf(c)))
  routes.get('/pulls/:number', (c) => c.json(renderPull(pullOf(c))))
  routes.patch('/pulls/:number', async (c) => {
    const pull = pullOf(c)
    const { title, body, base } = await bodyOf(c, z.object({ title: optional, body: optional, base: optional }))
    if (title !== undefined && title !== pull.title) pull.rename(callerOf(c), title)
    if (body !== undefined && body !== pull.body) pull.edit(callerOf(c), body)
    pull.base = base ?? pull.base
    return c.json(renderPull(pull))
  })
  routes.get('/pulls/:number/files', (c) => c.json(pageOf(c, renderFiles(pullOf(c)))))
  routes.get('/pulls/:number/reviews', (c) => c.json(pageOf(c, pullOf(c).reviews).map(renderReview)))
  routes.post('/pulls/:number/reviews', async (c) => {
    const pull = pullOf(c)
    const { event, ...draft } = await bodyOf(c, newReview)
    const changed = renderFiles(pull).map((file) => file.filename)
    if (draft.comments.some(({ path }) => !changed.includes(path)))
      throw new ApiError(422, 'Path could not be resolved')
    return c.json(renderReview(pull.review(callerOf(c), { ...draft, state: STATES[event] })))
  })
  routes.get('/pulls/:number/comments', (c) =>
    c.json(listed(c, pullOf(c).inlineComments, (comment) => comment.changedAt).map(renderInlineComment)),
  )
  routes.post('/pulls/:number/comments/:id/replies', async (c) => {
    const comment = commentOf(c)
    if (comment.root !== comment) throw new ApiError(422, 'Replies to replies are not supported')
    const { body } = await bodyOf(c, z.object({ body: z.string().min(1) }))
    return c.json(renderInlineComment(comment.reply(callerOf(c), body)), 201)
  })
  return routes
}
