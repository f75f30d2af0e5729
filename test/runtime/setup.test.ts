import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sandboxFault } from '../../src/executor/sandbox/diagnosis.ts'
import { checkModel } from '../../src/setup/check-model.ts'
import { installOnce } from '../../src/setup/dsh.ts'
import { checkRuntime, setup } from '../../src/setup/setup.ts'
import { installSystemPackages } from '../../src/setup/system-packages.ts'
import { call } from '../../src/standins/model/script.ts'
import { plant, startRig, temporaryFolder } from './rig.ts'

test('with everything there, setup asks and installs nothing, and the live checks pass', async () => {
  const said = []
  const checks = await setup({ progress: (line) => said.push(line), confirm: async (line) => said.push(line) > 0 })
  const { config, secrets } = await startRig({ script: () => call('ping') })
  checks.push(...(await checkRuntime(config, secrets)))
  expect(said).toEqual([])
  expect(checks.filter(({ ok }) => ok).map(({ name }) => name)).toEqual([
    'DeepSeek Harness',
    'Sandbox',
    'Sandbox',
    'Agent',
    'Model deepseek-v4-flash',
  ])
})

test('a model that calls no tool, or refuses the key, fails its check with a fix', async () => {
  const { config, secrets, model } = await startRig()
  expect(await checkModel(config.model, secrets)).toMatchObject({ ok: false, detail: 'It streamed no tool call' })
  model.key = 'another'
  expect(await checkModel(config.model, secrets)).toMatchObject({ fix: 'Put a valid key in DEEPSEEK_API_KEY' })
})

test('an installation appears whole or not at all, however many make it at once', async () => {
  const folder = join(temporaryFolder(), 'runtime')
  const fill = async (draft: string) => void plant(join(draft, 'file'), 'whole')
  const failing = (draft: string) => fill(draft).then(() => Promise.reject(new Error('offline')))
  await expect(installOnce(folder, failing)).rejects.toThrow('offline')
  expect(existsSync(folder)).toBe(false)
  await Promise.all([installOnce(folder, fill), installOnce(folder, fill)])
  expect([readdirSync(join(folder, '..')), readdirSync(folder)]).toEqual([['runtime'], ['file']])
})

describe('system packages, with a stand-in apt-get', () => {
  function machineWithoutRipgrep() {
    const bin = temporaryFolder()
    for (const program of ['git', 'bwrap', 'socat']) plant(join(bin, program), '')
    plant(join(bin, 'sudo'), '#!/bin/sh\nexec "$@"', 0o755)
    plant(join(bin, 'apt-get'), `#!/bin/sh\necho "$@" >> ${bin}/log; [ $1 = install ] && : > ${bin}/rg`, 0o755)
    return bin
  }

  test('installs only what is missing', async () => {
    const bin = machineWithoutRipgrep()
    await installSystemPackages({ progress() {}, confirm: async () => true }, bin)
    expect(readFileSync(join(bin, 'log'), 'utf8')).toBe('update\ninstall -y --no-install-recommends ripgrep\n')
  })

  test('runs nothing when refused, and gives the command', async () => {
    const bin = machineWithoutRipgrep()
    await expect(installSystemPackages({ progress() {}, confirm: async () => false }, bin)).rejects.toMatchObject({
      fix: expect.stringContaining('apt-get install -y --no-install-recommends ripgrep'),
    })
    expect(existsSync(join(bin, 'log'))).toBe(false)
  })
})

test.each([
  [{ '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' }, 'apparmor_restrict_unprivileged_userns=0'],
  [{ '/.dockerenv': '' }, '--security-opt seccomp=unconfined'],
  [{ '/proc/sys/user/max_user_namespaces': '0' }, 'user.max_user_namespaces='],
])('a system with %o is told its own fix', (files, fix) => {
  expect(sandboxFault('Permission denied', (file) => files[file]).fix).toContain(fix)
})
