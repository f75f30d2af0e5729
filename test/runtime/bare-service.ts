// Runs one command in a sandbox and waits, for a test to kill.
import { join } from 'node:path'
import { configSchema } from '../../src/config/schema.ts'
import { createSandbox } from '../../src/executor/sandbox/sandbox.ts'

const [sandbox, stateDir, script] = process.argv.slice(2)
const config = { ...configSchema.parse({ executor: { sandbox } }), stateDir, file: join(stateDir, 'superagent.yaml') }
const home = join(stateDir, 'home')
await createSandbox({ config }).run({
  command: ['bash', '-c', script],
  cwd: home,
  home,
})
