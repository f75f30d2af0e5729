import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempDisposableSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { packageFile } from '../../src/support/package-files.ts'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'superagent-bench-')))
process.once('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }))

export const scratchFolder = () => mkdtempDisposableSync(join(root, 'scratch-'))

let command: string | undefined

/** The package's command, built once a run from the present source. The checkout's own `dist` is left alone. */
export function builtCommand(): string {
  if (command) return command
  const folder = join(root, 'package')
  for (const name of ['package.json', 'bin', 'prompts', 'runtime'])
    cpSync(packageFile(name), join(folder, name), { recursive: true })
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'))
  const flags = [
    '-p',
    packageFile('tsconfig.build.json'),
    '--noCheck',
    '--declaration',
    'false',
    '--outDir',
    join(folder, 'dist'),
  ]
  execFileSync(packageFile('node_modules/.bin/tsc'), flags, { stdio: ['ignore', process.stderr, 'inherit'] })
  return (command = join(folder, 'bin/dsh-superagent.js'))
}
