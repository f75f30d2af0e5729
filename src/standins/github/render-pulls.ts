import type { PullRequest } from './pull-request.ts'
import { apiUrlOf, links, renderIssue, renderRepository, renderText, renderUser, time } from './render.ts'
import type { Repository } from './repository.ts'
import type { InlineComment, Review } from './review.ts'

const urlOf = (pull: PullRequest) => `${apiUrlOf(pull.repository)}/pulls/${pull.number}`

function hrefs(base: string, names: string) {
  return Object.fromEntries(names.split(' ').map((name) => [name, { href: `${base}/${name}` }]))
}

function renderEnd(repository: Repository, ref: string, sha: string | undefined) {
  const user = renderUser(repository.world, repository.owner)
  return { label: `${user.login}:${ref}`, ref, sha, user, repo: renderRepository(repository) }
}

/** As lists and webhooks give it, with nothing that takes a trial merge. */
export function renderPullSummary(pull: PullRequest) {
  const url = urlOf(pull)
  return {
    ...renderIssue(pull),
    ...links(url, 'commits diff issue patch review_comment review_comments statuses'),
    _links: hrefs(url, 'comments commits statuses html issue review_comments review_comment self'),
    pull_request: undefined,
    id: pull.pullId,
    url,
    draft: pull.draft,
    head: renderEnd(pull.from, pull.branch, pull.head),
    base: renderEnd(pull.repository, pull.base, pull.repository.head(pull.base)),
    merged: pull.merged,
    merged_at: time(pull.mergedAt),
    merge_commit_sha: null,
    auto_merge: null,
  }
}

export function renderPull(pull: PullRequest) {
  const mergeable = pull.state === 'open' ? pull.mergeable : null
  return {
    ...renderPullSummary(pull),
    additions: 0,
    deletions: 0,
    changed_files: 0,
    commits: 1,
    merged_by: null,
    mergeable,
    mergeable_state: mergeable === null ? 'unknown' : mergeable ? 'clean' : 'dirty',
    maintainer_can_modify: pull.maintainerCanModify,
    review_comments: pull.inlineComments.length,
  }
}

export function renderFiles(pull: PullRequest) {
  const files = pull.diff().split(/^diff --git a\/.* b\//m)
  return files.slice(1).map((part) => ({
    ...links(pull.url, 'blob contents raw'),
    sha: pull.head,
    filename: part.slice(0, part.indexOf('\n')),
    status: /^new file/m.test(part) ? 'added' : /^deleted file/m.test(part) ? 'removed' : 'modified',
    patch: /^@@[^]*/m.exec(part)?.[0],
    additions: 0,
    deletions: 0,
    changes: 0,
  }))
}

export function renderReview(review: Review) {
  return {
    ...renderText(review),
    created_at: undefined,
    updated_at: undefined,
    _links: hrefs(urlOf(review.pull), 'html pull_request'),
    pull_request_url: urlOf(review.pull),
    state: review.state,
    commit_id: review.commit,
    submitted_at: time(review.submittedAt),
  }
}

export function renderInlineComment(comment: InlineComment) {
  const { pull, commit, id } = comment.review
  return {
    ...renderText(comment),
    _links: hrefs(urlOf(pull), 'self html pull_request'),
    url: `${apiUrlOf(pull.repository)}/pulls/comments/${comment.id}`,
    pull_request_url: urlOf(pull),
    pull_request_review_id: id,
    in_reply_to_id: comment.root === comment ? undefined : comment.root.id,
    path: comment.path,
    line: comment.line,
    original_line: comment.line,
    diff_hunk: `@@ -${comment.line} +${comment.line} @@`,
    commit_id: commit,
    original_commit_id: commit,
  }
}
