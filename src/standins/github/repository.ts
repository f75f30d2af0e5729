import { join } from 'node:path'
import { Conversation } from './conversation.ts'
import { type Files, Git } from './git.ts'
import { PullRequest, type PullRequestDraft } from './pull-request.ts'
import { renderCheckRun } from './render-ci.ts'
import { ApiError, found, type User, type World } from './world.ts'

export interface CheckDraft {
  name: string
  result: 'pending' | 'success' | 'failure' | 'cancelled' | 'skipped' | 'timed_out' | 'action_required'
  log?: string
  /** By default a job of GitHub Actions. `app` is another App's check run, with `log` as its summary. */
  via?: 'actions' | 'app' | 'status'
}

export interface Check extends Required<CheckDraft> {
  id: number
  sha: string
  at: number
}

export interface RepositorySettings {
  files?: Files
  /** Logins with write permission. */
  writers?: string[]
  defaultBranch?: string
}

export class Repository {
  readonly world: World
  readonly id: number
  name: string
  readonly formerNames: string[] = []
  owner: User
  readonly defaultBranch: string
  readonly writers: Set<User>
  readonly conversations: Conversation[] = []
  readonly labels = new Set(['bug', 'documentation', 'enhancement'])
  readonly protectedBranches = new Set<string>()
  checks: Check[] = []
  pushedAt = 0
  readonly #files: Files
  #git?: Git
  #branches?: Map<string, string>

  constructor(world: World, name: string, settings: RepositorySettings) {
    this.world = world
    this.id = world.nextId()
    this.name = name
    this.owner = world.user(name.slice(0, name.indexOf('/')))
    this.defaultBranch = settings.defaultBranch ?? 'main'
    this.writers = new Set((settings.writers ?? []).map((login) => world.user(login)))
    this.#files = settings.files ?? { 'README.md': `# ${name}\n` }
    world.repositories.push(this)
  }

  get url(): string {
    return `${this.world.url}/${this.name}`
  }

  /** Made on first use, so that hundreds of repositories cost nothing. */
  get git(): Git {
    if (!this.#git) {
      this.#git = new Git(join(this.world.folder, `${this.id}.git`), this.defaultBranch)
      this.#git.commit(this.defaultBranch, undefined, this.owner.login, 'Initial commit', this.#files)
    }
    return this.#git
  }

  get issues(): Conversation[] {
    return this.conversations.filter((conversation) => conversation.kind === 'issues')
  }

  get pullRequests(): PullRequest[] {
    return this.conversations.filter((conversation) => conversation instanceof PullRequest)
  }

  conversation(number: number): Conversation {
    const conversation = found(this.conversations[number - 1])
    if (conversation.deleted) throw new ApiError(410, 'This issue was deleted')
    return conversation
  }

  head(branch = this.defaultBranch): string | undefined {
    return (this.#branches ??= this.git.branches()).get(branch)
  }

  file(path: string, ref = this.defaultBranch): string | undefined {
    return this.git.ask(['show', `${ref}:${path}`])
  }

  openIssue(author: string, issue: { title: string; body?: string }): Conversation {
    return this.#open(new Conversation(this, author, issue.title, issue.body ?? ''))
  }

  openPullRequest(author: string, draft: PullRequestDraft): PullRequest {
    const from = draft.from ?? this
    if (this.pullRequests.some((pull) => pull.state === 'open' && pull.from === from && pull.branch === draft.branch)) {
      throw new ApiError(422, `Validation Failed: A pull request already exists for ${draft.branch}.`)
    }
    return this.#open(new PullRequest(this, author, draft))
  }

  /** Commits to a branch, which starts from the default one if it is new. */
  push(author: string, branch: string, files: Files, message = 'Change files'): void {
    this.git.commit(branch, this.head(branch) ?? this.head(), author, message, files)
    this.branchesChanged(this.world.user(author))
  }

  /** Or transfers. The old name goes on answering, as it does for a client that follows GitHub's redirect. */
  rename(name: string): void {
    this.formerNames.push(this.name)
    this.name = name
    this.owner = this.world.user(name.slice(0, name.indexOf('/')))
  }

  fork(owner: string): Repository {
    const name = owner + this.name.slice(this.name.indexOf('/'))
    const fork = new Repository(this.world, name, { writers: [owner], defaultBranch: this.defaultBranch })
    fork.git.run(['fetch', '--quiet', this.git.folder, '+refs/heads/*:refs/heads/*'])
    return fork
  }

  /** Reports CI results on a commit. A result replaces an earlier one of the same name, as a re-run does. */
  ci(sha: string, ...drafts: CheckDraft[]): void {
    const { world } = this
    const checks = drafts.map((draft): Check => ({
      log: '',
      via: 'actions',
      ...draft,
      id: world.nextId(),
      sha,
      at: world.now(),
    }))
    const kept = this.checks.filter((old) => old.sha !== sha || !checks.some(({ name }) => name === old.name))
    this.checks = [...kept, ...checks]
    for (const check of checks) {
      const action = check.result === 'pending' ? 'created' : 'completed'
      const announcement =
        check.via === 'status'
          ? { event: 'status', details: { sha, context: check.name, state: check.result } }
          : { event: 'check_run', action, details: { check_run: renderCheckRun(this, check) } }
      world.emit('announced', { ...announcement, repository: this, sender: world.user('github-actions[bot]') })
    }
  }

  takesPushFrom(user: User): boolean {
    if (this.writers.has(user)) return true
    const invites = (pull: PullRequest) => pull.from === this && pull.state === 'open' && pull.maintainerCanModify
    return this.world.repositories.some((base) => base.writers.has(user) && base.pullRequests.some(invites))
  }

  branchesChanged(pusher: User): void {
    const before = this.#branches
    this.pushedAt = this.world.now()
    this.#branches = this.git.branches()
    for (const base of this.world.repositories) {
      for (const pull of base.pullRequests) if (pull.from === this) pull.followBranch(pusher)
    }
    for (const [branch, after] of this.#branches) {
      if (before?.get(branch) === after) continue
      const details = { ref: `refs/heads/${branch}`, after }
      this.world.emit('announced', { event: 'push', repository: this, sender: pusher, details })
    }
  }

  #open<T extends Conversation>(conversation: T): T {
    this.conversations.push(conversation)
    conversation.announce('opened', conversation.user)
    return conversation
  }
}
