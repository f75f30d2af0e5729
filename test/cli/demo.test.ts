import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { scratchFolder } from '../support/service.ts'

test('the demo plays the whole story in the sandbox, and leaves nothing behind', { timeout: 300_000 }, async () => {
  const folder = scratchFolder()
  const { code, stdout, stderr } = await runCli(['demo', '--exit'], { cwd: folder, env: { TMPDIR: folder } })
  expect(code, stdout + stderr).toBe(0)
  expect(stdout).toMatch(/stand-in.*script[^]*#token=[^]*kill -9[^]*has ended: merged[^]*gives `big-widget`/)
  expect(stdout).not.toContain('WITHOUT a sandbox')
  expect(readdirSync(folder)).toEqual([])
})
