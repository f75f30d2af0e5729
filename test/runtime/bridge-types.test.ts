import { execa } from 'execa'
import { expect, test } from 'vitest'
import { dshRuntime } from '../../src/executor/agent/dsh-runtime.ts'
import { packageFile } from '../../src/support/package-files.ts'

// Only the installed copy lies beside DeepSeek Harness's types, so the project's own `tsc` cannot do this.
test('the bridge type-checks against the pinned DeepSeek Harness', async () => {
  const args = ['--project', dshRuntime().bridge, '--typeRoots', packageFile('node_modules/@types')]
  expect(await execa('tsc', args, { preferLocal: true, reject: false })).toMatchObject({ stdout: '', exitCode: 0 })
})
