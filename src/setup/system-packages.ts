import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { Fault } from '../domain/problem.ts'

/** Each program's package has the same name in every manager below. */
const PACKAGES = {
  git: 'git',
  rg: 'ripgrep',
  ...(process.platform === 'linux' && { bwrap: 'bubblewrap', socat: 'socat' }),
}

const MANAGERS: { program: string; refresh?: string[]; install: string[]; asUser?: true }[] = [
  { program: 'apt-get', refresh: ['update'], install: ['install', '-y', '--no-install-recommends'] },
  { program: 'dnf', install: ['install', '-y'] },
  { program: 'pacman', install: ['-S', '--needed', '--noconfirm'] },
  { program: 'brew', install: ['install'], asUser: true },
]

export interface Dialogue {
  progress(line: string): void
  confirm(question: string): Promise<boolean>
}

/** Packages that something needs, and the way to tell which are not there yet. */
export interface Need {
  /** The start of a sentence: `The sandbox needs`. */
  subject: string
  missing(path: string): string[]
}

export function isOnPath(program: string, path: string): boolean {
  return path.split(delimiter).some((folder) => existsSync(join(folder, program)))
}

const SANDBOX: Need = {
  subject: 'The sandbox needs',
  missing: (path) => Object.entries(PACKAGES).flatMap(([program, name]) => (isOnPath(program, path) ? [] : [name])),
}

/** Installs what is missing, once the person has agreed to the very command. */
export async function installSystemPackages(
  dialogue: Dialogue,
  path = process.env.PATH ?? '',
  need = SANDBOX,
): Promise<void> {
  const missing = need.missing(path)
  if (missing.length === 0) return
  const lack = `${need.subject} ${missing.join(', ')}`
  const manager = MANAGERS.find(({ program }) => isOnPath(program, path))
  if (!manager) throw new Fault(lack, "Install them with your system's package manager")

  const needsSudo = !manager.asUser && process.getuid?.() !== 0
  const commandWith = (args: string[]) => [...(needsSudo ? ['sudo'] : []), manager.program, ...args]
  const install = commandWith([...manager.install, ...missing])
  const fix = `Run \`${install.join(' ')}\``
  if (!(await dialogue.confirm(`${lack}. ${fix}?`))) throw new Fault(lack, fix)

  dialogue.progress(`${lack}. Running ${install.join(' ')}`)
  const { execa } = await import('execa')
  // sudo asks for its password on the terminal itself.
  const run = ([program = '', ...args]: string[]) =>
    execa(program, args, { env: { PATH: path, DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'ignore', reject: false })
  // One broken list fails the refresh, and need not be the one that has these packages.
  if (manager.refresh) await run(commandWith(manager.refresh))
  const { stderr, shortMessage } = await run(install)
  if (need.missing(path).length === 0) return
  throw new Fault(`${lack}, and installing failed: ${stderr.slice(-1000) || shortMessage}`, fix)
}
