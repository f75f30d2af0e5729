import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import notebook from '../../examples/notebook-source.mjs'
import { conformanceChecks } from '../../src/sources/conformance/suite.ts'
import { packageFile } from '../../src/support/package-files.ts'

// The package's name leads to `dist`, which a checkout need not have.
vi.mock('dsh-superagent', () => import('../../src/index.ts'))

const checks = conformanceChecks({
  kind: notebook,
  setUp() {
    const folder = mkdtempSync(join(tmpdir(), 'notebook-'))
    const requests = join(folder, 'requests.txt')
    writeFileSync(requests, '')
    const answers = () => readdirSync(folder).filter((name) => name.endsWith('.md'))
    return {
      options: { folder, pollSeconds: 0.01 },
      happen: (text) => appendFileSync(requests, `${text}\n`),
      written: () => answers().map((name) => readFileSync(join(folder, name), 'utf8')),
      close: () => rmSync(folder, { recursive: true }),
    }
  },
})

test.for(checks)('$name', ({ run }) => expect(run()).resolves.toBeUndefined())

test('the manual shows the example as it is', () => {
  const [manual, example] = ['docs/sources.md', 'examples/notebook-source.mjs'].map((path) =>
    readFileSync(packageFile(path), 'utf8'),
  )
  expect(manual).toContain(example)
})
