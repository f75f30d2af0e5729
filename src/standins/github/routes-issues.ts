import { Hono } from 'hono'
import { z } from 'zod'
import { renderComment, renderEvent, renderIssue, renderLabel, renderUser, time } from './render.ts'
import { bodyOf, type Call, callerOf, type Env, inState, listed, numberIn, pageOf, type Routes } from './routing.ts'
import type { Text } from './text.ts'
import { found } from './world.ts'

const labels = z.array(z.string())
const newIssue = z.object({ title: z.string(), body: z.string().optional(), labels: labels.default([]) })

const issueOf = (c: Call) => c.var.repository.conversation(numberIn(c, 'number'))
const commentsOf = (c: Call) => c.var.repository.conversations.flatMap((issue) => (issue.deleted ? [] : issue.comments))

export async function addReaction(c: Call, text: Text): Promise<Response> {
  const { content } = await bodyOf(c, z.object({ content: z.string() }))
  const status = text.react(callerOf(c), content) ? 201 : 200
  const user = renderUser(text.world, c.var.credential.user)
  return c.json({ id: text.id, node_id: `RE_${text.id}`, user, content, created_at: time(text.world.now()) }, status)
}

export function issueRoutes(): Routes {
  const routes = new Hono<Env>()
  routes.get('/issues', (c) => {
    const creator = c.req.query('creator')
    const issues = c.var.repository.conversations
      .filter(inState(c))
      .filter(({ author }) => author === (creator ?? author))
    return c.json(listed(c, issues, (issue) => issue.updatedAt, 'desc').map(renderIssue))
  })
  routes.post('/issues', async (c) => {
    const draft = await bodyOf(c, newIssue)
    const issue = c.var.repository.openIssue(callerOf(c), draft)
    for (const name of draft.labels) issue.label(callerOf(c), name)
    return c.json(renderIssue(issue), 201)
  })
  routes.get('/issues/comments', (c) => c.json(listed(c, commentsOf(c), (item) => item.changedAt).map(renderComment)))
  routes.post('/issues/comments/:id/reactions', (c) =>
    addReaction(c, found(commentsOf(c).find(({ id }) => id === numberIn(c, 'id')))),
  )
  routes.use('/issues/:number/*', async (c, next) => {
    const moved = c.var.repository.conversations[numberIn(c, 'number') - 1]?.movedTo
    if (!moved) return next()
    return c.redirect(c.req.url.replace(/^.*?\/issues\/\d+/, renderIssue(moved).url), 301)
  })
  routes.get('/issues/:number', (c) => c.json(renderIssue(issueOf(c))))
  routes.post('/issues/:number/reactions', (c) => addReaction(c, issueOf(c)))
  routes.get('/issues/:number/comments', (c) =>
    c.json(listed(c, issueOf(c).comments, (comment) => comment.changedAt).map(renderComment)),
  )
  routes.post('/issues/:number/comments', async (c) => {
    const { body } = await bodyOf(c, z.object({ body: z.string().min(1) }))
    return c.json(renderComment(issueOf(c).comment(callerOf(c), body)), 201)
  })
  routes.get('/issues/:number/events', (c) =>
    c.json(pageOf(c, issueOf(c).events).map((event) => renderEvent(issueOf(c), event))),
  )
  routes.post('/issues/:number/labels', async (c) => {
    const issue = issueOf(c)
    for (const name of (await bodyOf(c, z.object({ labels }))).labels) issue.label(callerOf(c), name)
    return c.json(issue.labels.map((name) => renderLabel(issue.repository, name)))
  })
  routes.get('/labels', (c) => {
    const { repository } = c.var
    return c.json(pageOf(c, [...repository.labels]).map((name) => renderLabel(repository, name)))
  })
  return routes
}
