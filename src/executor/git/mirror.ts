import { existsSync } from 'node:fs'
import { glob, mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Remote } from '../../sources/contract.ts'
import { Queues } from '../queues.ts'
import { commitAt, git, tryGit, UPSTREAM } from './host-git.ts'

/** Where a repository's HEAD is. An empty repository has no commit, and a detached HEAD no branch. */
export interface DefaultBranch {
  name?: string | undefined
  commit?: string | undefined
}

/** The host's bare copy of a repository. It holds no address or credential, as workers read it. */
export class Mirror {
  readonly path: string
  readonly remote: () => Promise<Remote>
  readonly #signal: AbortSignal
  readonly #writes = new Queues<'all'>()
  #opened = false
  #fetched: DefaultBranch | undefined

  constructor(path: string, remote: () => Promise<Remote>, signal: AbortSignal) {
    this.path = path
    this.remote = remote
    this.#signal = signal
  }

  get exists(): boolean {
    return existsSync(join(this.path, 'HEAD'))
  }

  /** Asks where the default branch is now, and fetches only if it has moved. */
  async catchUp(): Promise<DefaultBranch> {
    if (!this.#fetched || !this.exists) return this.fetch()
    const { name, commit } = await this.#ask(await this.remote())
    return name === this.#fetched.name && commit === this.#fetched.commit ? this.#fetched : this.fetch()
  }

  /** Fetches every branch and tag, and one more ref if given. */
  fetch(ref?: string): Promise<DefaultBranch> {
    return this.#write(async (remote) => {
      const { name, commit } = await this.#ask(remote)
      const refs = ['refs/heads/*', 'refs/tags/*', ...(ref ? [ref] : [])].map((each) => `+${each}:${each}`)
      const flags = ['--quiet', '--prune', '--update-shallow', '--no-recurse-submodules', '--no-write-fetch-head']
      const detached = commit && !name ? ['+HEAD:refs/detached'] : []
      await git(this.path, ['fetch', ...flags, UPSTREAM, ...refs, ...detached], { remote, signal: this.#signal })
      if (name) await git(this.path, ['symbolic-ref', 'HEAD', `refs/heads/${name}`])
      this.#fetched = { name, commit: commit && (await commitAt(this.path, name ? 'HEAD' : 'refs/detached')) }
      return this.#fetched
    })
  }

  /** Fetches the LFS files of a commit, where a clone that borrows from the mirror finds them. */
  async fetchLargeFiles(commit: string): Promise<boolean> {
    const attributes = ['grep', '--quiet', '-F', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']
    if ((await tryGit(this.path, attributes)) === undefined) return false
    await this.#write((remote) => git(this.path, ['lfs', 'fetch', UPSTREAM, commit], { remote, signal: this.#signal }))
    return true
  }

  async compact(): Promise<void> {
    await this.#writes.run('all', () => git(this.path, ['gc', '--auto', '--quiet'], { signal: this.#signal }))
  }

  #write<Result>(work: (remote: Remote) => Promise<Result>): Promise<Result> {
    return this.#writes.run('all', async () => {
      if (!this.#opened || !this.exists) await this.#open()
      return work(await this.remote())
    })
  }

  /** Also mends what a service that was killed may have left. */
  async #open(): Promise<void> {
    await mkdir(this.path, { recursive: true })
    for await (const lock of glob(['*.lock', 'refs/**/*.lock'], { cwd: this.path })) await rm(join(this.path, lock))
    await git(this.path, ['init', '--quiet', '--bare', '--template='])
    this.#opened = true
  }

  async #ask(remote: Remote): Promise<DefaultBranch> {
    const answer = await git(this.path, ['ls-remote', '--symref', UPSTREAM, 'HEAD'], { remote, signal: this.#signal })
    return { name: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(answer)?.[1], commit: /^(\w+)\tHEAD$/m.exec(answer)?.[1] }
  }
}
