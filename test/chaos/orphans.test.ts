import { realpathSync } from 'node:fs'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../support/service.ts'
import { killProcess, processesIn } from './processes.ts'

test('a sandbox that is being set up when the service dies gets no time to leave its process group', async () => {
  const folder = realpathSync(scratchFolder())
  onTestFinished(async () => (await processesIn(folder)).forEach(killProcess))
  const shellLine = `cd ${folder}; trap 'exec setsid sleep 600' TERM; echo up; while :; do sleep 0.1; done 2>/dev/null`
  const service = `
    import { launchTree } from '${import.meta.resolve('../../src/executor/sandbox/process-tree.ts')}'
    const { stdout } = await launchTree({ shellLine: process.argv[1], env: process.env, namespaced: true })
    stdout.once('data', () => process.kill(process.pid, 'SIGKILL'))`
  const ended = await execa(process.execPath, ['--input-type=module', '-e', service, shellLine], { reject: false })
  expect(ended.signal).toBe('SIGKILL')
  await expect.poll(() => processesIn(folder)).toEqual([])
})
