import { cpSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { packageFile } from '../../src/support/package-files.ts'

/** Builds the package into `folder`, so that editing the checkout cannot change a run. Answers the command's file. */
export async function buildInto(folder: string): Promise<string> {
  const flags = ['--noCheck', '--declaration', 'false', '--outDir', join(folder, 'dist')]
  await execa('tsc', ['-p', 'tsconfig.build.json', ...flags], { cwd: packageFile(''), preferLocal: true })
  for (const path of ['package.json', 'prompts', 'runtime'])
    cpSync(packageFile(path), join(folder, path), { recursive: true })
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'))
  return join(folder, 'dist/cli/main.js')
}
