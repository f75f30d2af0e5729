import { existsSync, lstatSync, mkdirSync, rmSync, unlinkSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { addAbortSignal } from 'node:stream'
import { Refusal } from '../../domain/problem.ts'
import type { RepositoryRef } from '../../domain/trigger.ts'
import { unlessAborted } from '../../support/abort.ts'
import type { Host } from '../host.ts'
import type { Job } from '../sandbox/job.ts'
import { tailOf } from '../sandbox/outcome.ts'
import { settingsFor } from '../settings.ts'
import { type Folder, folderOf, type FolderState, readState, writeState } from './folder.ts'
import { environmentFile } from './provided.ts'

const LONGEST_SCRIPT_MS = 15 * 60_000
const ERROR_CHARACTERS = 2000

/** A Ticket's directory, as the host deals with it: by scripts that run in the sandbox, and never directly. */
export class Directory {
  readonly folder: Folder
  readonly repository: RepositoryRef | null
  /** Hears of the hosts that the agent or the prepare command was refused. A spare has nobody to tell yet. */
  onRefused: Job['onRefused']
  readonly #host: Host
  #state: FolderState

  /** Makes what is missing of the folder. No process may be running in it. */
  constructor(host: Host, name: string, repository: RepositoryRef | null) {
    const folder = folderOf(host.stateDir, name)
    const state = readState(folder)
    this.folder = folder
    this.repository = repository
    this.#host = host
    // Files with no record of them may be someone's work, and are never reset.
    this.#state = state ?? { phase: 'in-use' }
    if (state?.phase === 'reclaimed') rmSync(folder.work, { recursive: true, force: true })
    // The link to an adopted spare's folder may have outlived that folder.
    if (lstatSync(folder.root, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(folder.root)
    mkdirSync(folder.provided, { recursive: true })
    if (!existsSync(folder.work)) this.state = { phase: 'fresh' }
    for (const path of [folder.work, ...this.#readable]) mkdirSync(path, { recursive: true })
  }

  get state(): FolderState {
    return this.#state
  }

  set state(state: FolderState) {
    writeState(this.folder, state)
    this.#state = state
  }

  /** Where the agent and the prepare command run. */
  get place(): Omit<Job, 'command'> {
    const { env, allow } = settingsFor(this.#host.config(), this.repository)
    const { work, home } = this.folder
    // A spare worker boots before its Ticket is known, so its shells take the Ticket's variables from a file.
    const shell = { BASH_ENV: environmentFile(this.folder), GIT_EDITOR: 'true' }
    const onRefused = (host: string) => this.onRefused?.(host)
    return { cwd: work, home, readable: this.#readable, env: { ...shell, ...env }, allow, onRefused }
  }

  /** Runs a shell script with no network. What it prints is the worker's word, and no more. */
  async run(script: string, args: string[], signal: AbortSignal): Promise<string> {
    const sandbox = await this.#host.sandbox()
    const { code, stdout, stderr } = await sandbox.run(this.#job(script, args), {
      signal,
      timeoutMs: LONGEST_SCRIPT_MS,
    })
    signal.throwIfAborted()
    if (code !== 0) throw failure(code, stderr.slice(-ERROR_CHARACTERS))
    return stdout.trimEnd()
  }

  /** Saves a script's output as a file of the host's. Answers its size, or nothing when it passed the limit. */
  async save(script: string, args: string[], to: { file: string; limit: number }, signal: AbortSignal) {
    await using file = await open(to.file, 'w')
    const running = await (await this.#host.sandbox()).spawn(this.#job(script, args))
    await using cleanup = new AsyncDisposableStack()
    cleanup.defer(() => running.kill())
    const stderr = tailOf(running.stderr, ERROR_CHARACTERS)
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_SCRIPT_MS)])
    running.stdin.end()
    let size = 0
    for await (const chunk of addAbortSignal(inTime, running.stdout)) {
      size += chunk.length
      if (size > to.limit) return undefined
      await file.appendFile(chunk)
    }
    const code = await unlessAborted(inTime, running.exited)
    if (code !== 0) throw failure(code, stderr())
    return size
  }

  get #readable(): string[] {
    return [this.folder.provided, ...(this.repository ? [this.#host.mirrors.folderOf(this.repository)] : [])]
  }

  #job(script: string, args: string[]): Job {
    // Without the ceiling, a directory whose .git is gone would pass for a repository that lies around it.
    const env = { GIT_CEILING_DIRECTORIES: this.folder.root, GIT_OPTIONAL_LOCKS: '0' }
    return { ...this.place, command: ['sh', '-ec', script, 'sh', ...args], env, allow: [], onRefused: undefined }
  }
}

function failure(code: number, stderr: string): Refusal {
  return new Refusal('conflict', `git failed in the Ticket's directory: ${stderr.trim() || `exit code ${code}`}`)
}
