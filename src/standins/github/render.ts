import type { Comment, Conversation, IssueEvent } from './conversation.ts'
import type { Repository } from './repository.ts'
import type { Text } from './text.ts'
import type { User, World } from './world.ts'

export function time(at: number): string
export function time(at: number | undefined): string | null
export function time(at: number | undefined): string | null {
  return at === undefined ? null : new Date(at).toISOString().replace('.000', '')
}

/** The `*_url` members that GitHub's description requires and no client of ours follows. */
export function links(base: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${base}/${name}`]))
}

export function apiUrlOf(repository: Repository): string {
  return `${repository.world.apiUrl}/repos/${repository.name}`
}

export function renderUser(world: World, user: User) {
  const url = `${world.apiUrl}/users/${encodeURIComponent(user.login)}`
  return {
    ...links(url, 'avatar events followers following gists html organizations received_events repos starred'),
    ...user,
    subscriptions_url: `${url}/subscriptions`,
    node_id: `U_${user.id}`,
    gravatar_id: '',
    site_admin: false,
    url,
  }
}

export function renderProfile(world: World, user: User) {
  const blank = { bio: null, blog: null, company: null, email: null, hireable: null, location: null, name: null }
  const counts = { followers: 0, following: 0, public_gists: 0, public_repos: 0 }
  return { ...renderUser(world, user), ...blank, ...counts, created_at: time(0), updated_at: time(0) }
}

const REPOSITORY_LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors
  deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
  languages merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams
  trees`

const REPOSITORY_CONSTANTS = {
  description: null,
  homepage: null,
  language: null,
  license: null,
  mirror_url: null,
  private: true,
  fork: false,
  archived: false,
  disabled: false,
  has_issues: true,
  has_downloads: false,
  has_projects: false,
  has_wiki: false,
  has_pages: false,
  has_discussions: false,
  forks: 0,
  forks_count: 0,
  open_issues: 0,
  open_issues_count: 0,
  size: 1,
  stargazers_count: 0,
  watchers: 0,
  watchers_count: 0,
  network_count: 0,
  subscribers_count: 0,
  created_at: time(0),
  updated_at: time(0),
}

export function renderRepository(repository: Repository, viewer?: User) {
  const { world, name } = repository
  return {
    ...links(apiUrlOf(repository), REPOSITORY_LINKS),
    ...REPOSITORY_CONSTANTS,
    id: repository.id,
    node_id: `R_${repository.id}`,
    name: name.slice(name.indexOf('/') + 1),
    full_name: name,
    owner: renderUser(world, repository.owner),
    url: apiUrlOf(repository),
    html_url: repository.url,
    clone_url: `${repository.url}.git`,
    default_branch: repository.defaultBranch,
    pushed_at: time(repository.pushedAt),
    permissions: viewer && { admin: false, pull: true, push: repository.writers.has(viewer) },
  }
}

export function renderLabel(repository: Repository, name: string) {
  const id = [...repository.labels].indexOf(name) + 1
  const url = `${apiUrlOf(repository)}/labels/${encodeURIComponent(name)}`
  const blank = { description: null, archived_at: null, archived_by: null }
  return { id, node_id: `L_${id}`, url, name, color: 'ededed', default: false, ...blank }
}

export function renderText(text: Text & { url: string }) {
  return {
    id: text.id,
    node_id: text.nodeId,
    html_url: text.url,
    user: renderUser(text.world, text.user),
    body: text.body,
    author_association: 'NONE',
    created_at: time(text.createdAt),
    updated_at: time(text.changedAt),
  }
}

export function renderIssue(issue: Conversation) {
  const { repository, world } = issue
  const url = `${apiUrlOf(repository)}/issues/${issue.number}`
  const assignees = issue.assignees.map((user) => renderUser(world, user))
  const pull = { ...links(issue.url, 'diff patch'), html_url: issue.url, url, merged_at: time(issue.mergedAt) }
  return {
    ...links(url, 'comments events labels'),
    ...renderText(issue),
    url,
    repository_url: apiUrlOf(repository),
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    locked: issue.locked,
    labels: issue.labels.map((name) => renderLabel(repository, name)),
    assignee: assignees[0] ?? null,
    assignees,
    milestone: null,
    comments: issue.comments.length,
    updated_at: time(issue.updatedAt),
    closed_at: time(issue.closedAt),
    pull_request: issue.kind === 'pull_request' ? pull : undefined,
  }
}

export function renderComment(comment: Comment) {
  const { repository, number } = comment.conversation
  const issues = `${apiUrlOf(repository)}/issues`
  return { ...renderText(comment), url: `${issues}/comments/${comment.id}`, issue_url: `${issues}/${number}` }
}

export function renderEvent({ repository, world }: Conversation, { id, event, actor, at, details }: IssueEvent) {
  return {
    id,
    node_id: `E_${id}`,
    url: `${apiUrlOf(repository)}/issues/events/${id}`,
    event,
    actor: renderUser(world, actor),
    created_at: time(at),
    commit_id: null,
    commit_url: null,
    performed_via_github_app: null,
    ...details,
  }
}
