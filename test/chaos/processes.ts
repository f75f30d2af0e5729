import { readlink } from 'node:fs/promises'
import { execa } from 'execa'

export interface Process {
  pid: number
  parent: number
  command: string
}

/** The processes of one run: those that name its folder or work in it, and their descendants. */
export async function processesIn(folder: string): Promise<Process[]> {
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,command='])
  const all = [...stdout.matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm)]
    .filter(([, , , state]) => !state.startsWith('Z'))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }))
  const found = new Set<Process>()
  for (const each of all) {
    const cwd = await readlink(`/proc/${each.pid}/cwd`).catch(() => '')
    if (`${each.command} ${cwd}/`.includes(`${folder}/`)) found.add(each)
  }
  for (const { pid } of found) for (const each of all) if (each.parent === pid) found.add(each)
  return [...found]
}

export function killProcess({ pid }: Process): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It has ended by itself.
  }
}
