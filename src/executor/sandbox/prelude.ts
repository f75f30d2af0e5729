import { dirname, join } from 'node:path'
import { digest } from '../../domain/ids.ts'
import type { Job } from './job.ts'
import type { Machine } from './machine.ts'

/** Carries the script. On a command line, anyone on the machine could read the job's token. */
export const SCRIPT_VARIABLE = 'SUPERAGENT_SCRIPT'
export const RUN_SCRIPT = `eval "$${SCRIPT_VARIABLE}"`

export const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

/** Only when the machine's text is new to this home, as the prepare command or the worker may have added to it. */
function furnish({ path, text }: { path: string; text: string }): string {
  const [file, mark, version] = [path, `${path}.version`, digest(text)].map(quote)
  const current = `[ -f ${file} ] && [ -f ${mark} ] && read -r version <${mark} && [ "$version" = ${version} ]`
  return `${current} || { printf %s ${quote(text)} >${file}; echo ${version} >${mark}; }`
}

/**
 * The script that furnishes a job's home, sets its environment and becomes its command. It runs inside the sandbox,
 * where neither a link planted in the home nor a variable such as LD_PRELOAD reaches the host.
 */
export function scriptFor(job: Job, machine: Machine, network: { env: Record<string, string>; lines: string[] }) {
  const temporary = join(job.home, 'tmp')
  const files = Object.entries(machine.mirrors.files).map(([name, text]) => ({ path: join(job.home, name), text }))
  const env = { ...machine.env, ...network.env, HOME: job.home, TMPDIR: temporary, ...job.env }
  return [
    `unset ${SCRIPT_VARIABLE}`,
    ...network.lines,
    `mkdir -p ${[temporary, ...files.map(({ path }) => dirname(path))].map(quote).join(' ')}`,
    ...files.map(furnish),
    ...Object.entries(env).map(([name, value]) => `export ${quote(`${name}=${value}`)}`),
    `cd ${quote(job.cwd)} && exec ${job.command.map(quote).join(' ')}`,
  ].join('\n')
}
