import { existsSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { expect, test } from 'vitest'
import { runCli, spawnCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

/** A path without ripgrep, and with a package manager and a sudo that only make a file there. */
function machineLackingRipgrep(whileInstalling = ':') {
  const bin = scratchFolder()
  const script = (name: string, text: string) => writeFileSync(join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 })
  symlinkSync(execaSync('which', ['git']).stdout, join(bin, 'git'))
  for (const name of ['bwrap', 'socat']) script(name, 'exit 1')
  script('sudo', 'exec "$@"')
  script('apt-get', `[ "$1" = update ] || { ${whileInstalling}; : > '${bin}/rg'; }`)
  return { bin, installed: () => existsSync(join(bin, 'rg')) }
}

test('with no terminal, root installs what is missing and says so, and anyone else is told the command', async () => {
  const { bin, installed } = machineLackingRipgrep()
  const { code, stdout, stderr } = await runCli(['setup'], { cwd: bin, env: { PATH: bin } })
  const asRoot = process.getuid?.() === 0
  expect(installed()).toBe(asRoot)
  expect(stdout + stderr).toMatch(
    asRoot ? /Running apt-get install .*ripgrep/ : /Fix: Run `sudo apt-get install .*ripgrep`/,
  )
  expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringContaining('✗ Sandbox') })
})

test('start, stopped while it installs, lets the installation finish and starts nothing', async () => {
  const { bin, installed } = machineLackingRipgrep('until [ -e go ]; do /bin/sleep 0.02; done')
  writeConfig(bin, {})
  const start = spawnCli(['start', '--yes'], { cwd: bin, env: { PATH: bin } })
  await start.waitFor(/Running .*apt-get install/)
  start.child.kill('SIGTERM')
  await start.waitFor(/Stopping/).finally(() => writeFileSync(join(bin, 'go'), ''))
  expect(await start.finished).toMatchObject({ code: 0, stdout: '' })
  expect([installed(), existsSync(join(bin, 'state'))]).toEqual([true, false])
})
