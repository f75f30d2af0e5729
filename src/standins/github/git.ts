import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'

/** A file's content by its path; `null` deletes it. */
export type Files = Record<string, string | null>

/** Keeps the machine's own git settings, such as signing and hooks, out of the stand-in. */
export const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
}

const IDENTITY = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@github.invalid']
const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`

/** A bare repository on disk. */
export class Git {
  readonly folder: string

  constructor(folder: string, defaultBranch: string) {
    this.folder = folder
    this.run(['init', '--bare', '--template=', `--initial-branch=${defaultBranch}`])
  }

  run(args: string[], input?: string): string {
    const env = { ...GIT_ENVIRONMENT, GIT_DIR: this.folder }
    return execFileSync('git', [...IDENTITY, ...args], { env, input, encoding: 'utf8', stdio: 'pipe' })
  }

  /** The output, or nothing where git answers no by failing. */
  ask(args: string[]): string | undefined {
    try {
      return this.run(args)
    } catch {
      return undefined
    }
  }

  branches(): Map<string, string> {
    const lines = this.run(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads'])
    return new Map([...lines.matchAll(/^(\S+) (\S+)$/gm)].map(([, name = '', sha = '']) => [name, sha]))
  }

  commit(branch: string, parent: string | undefined, author: string, message: string, files: Files): void {
    const changes = Object.entries(files).map(([path, text]) =>
      text === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(text)}`,
    )
    const header = `commit refs/heads/${branch}\ncommitter ${author} <${author}@github.invalid> now\n${data(message)}`
    const script = [header, parent ? `from ${parent}\n` : '', ...changes].join('')
    this.run(['fast-import', '--quiet', '--date-format=now'], script)
  }

  /** The tree of a clean merge. A file that both sides changed counts as a conflict. */
  mergedTree(ours: string, theirs: string): string | undefined {
    const base = this.run(['merge-base', ours, theirs]).trim()
    rmSync(join(this.folder, 'index'), { force: true })
    this.run(['read-tree', '-i', '-m', '--aggressive', base, ours, theirs])
    return this.ask(['write-tree'])?.trim()
  }
}
