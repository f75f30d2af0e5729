import { z } from 'zod'
import { lasting } from './lasting.ts'

/** Only what we read of GitHub's objects, which also keeps the cache of answers small. */

export const time = z.string().transform(Date.parse).pipe(z.number())

const body = z
  .string()
  .nullish()
  .transform((text) => text ?? '')

export const user = z.object({ id: z.number(), login: z.string(), type: z.string().default('User') })

const text = z.object({ id: z.number(), node_id: z.string(), html_url: z.string(), user: user.nullable(), body })

export const comment = text.extend({ created_at: time, updated_at: time })

export const issue = comment.extend({
  number: z.int(),
  title: z.string(),
  state: z.string().default('open'),
  labels: z.array(z.object({ name: z.string() })).default([]),
  assignees: z.array(user).nullish(),
  pull_request: z.object({ merged_at: time.nullish() }).nullish(),
})

const inlineComment = comment.extend({
  pull_request_review_id: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  line: z.int().nullish(),
  original_line: z.int().nullish(),
})

export const review = text.extend({ state: z.string(), submitted_at: time.nullish() })

const issueEvent = z.object({
  id: z.number(),
  event: z.string(),
  created_at: time,
  actor: user.nullish(),
  assigner: user.nullish(),
  assignee: user.nullish(),
  review_requester: user.nullish(),
  requested_reviewer: user.nullish(),
  label: z.object({ name: z.string() }).nullish(),
  rename: z.object({ from: z.string(), to: z.string() }).nullish(),
})

/** The id outlasts a rename and a transfer. */
export const identity = z.object({ id: z.number(), full_name: z.string() })

export const repository = lasting(
  identity.extend({
    clone_url: z.string(),
    default_branch: z.string(),
    archived: z.boolean().default(false),
    permissions: z.object({ push: z.boolean() }).optional(),
  }),
)

export const pull = lasting(
  z.object({
    html_url: z.string(),
    user: user.nullable(),
    created_at: time,
    updated_at: time,
    state: z.string(),
    mergeable: z.boolean().nullish(),
    maintainer_can_modify: z.boolean().default(false),
    head: z.object({
      ref: z.string(),
      sha: z.string(),
      repo: repository.pick({ full_name: true, default_branch: true }).extend({ pushed_at: time.nullish() }).nullable(),
    }),
    base: z.object({ ref: z.string(), repo: repository.pick({ full_name: true }) }),
  }),
)

export const branch = lasting(z.object({ protected: z.boolean(), commit: z.object({ sha: z.string() }) }))

export const comments = z.array(comment)
export const inlineComments = z.array(inlineComment)
export const reviews = z.array(review)
export const issues = z.array(issue)
export const issueEvents = z.array(issueEvent)

export type User = z.infer<typeof user>
export type Identity = z.infer<typeof identity>
export type Text = z.infer<typeof text>
export type Comment = z.infer<typeof comment>
export type Issue = z.infer<typeof issue>
export type InlineComment = z.infer<typeof inlineComment>
export type Review = z.infer<typeof review>
export type IssueEvent = z.infer<typeof issueEvent>
export type Pull = z.infer<typeof pull>
