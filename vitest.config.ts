import { join } from 'node:path'
import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

const isLong = ({ moduleId }: TestSpecification) => /\/test\/(?:story|chaos|panel|fleet|cli)\//.test(moduleId)

/** Vitest starts with the largest files, but a short one can play a long story, and would then end the run alone. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => Number(isLong(b)) - Number(isLong(a)))
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/external/**'],
    globalSetup: 'test/support/global-setup.ts',
    // Tests wait on conditions, so generous limits cost nothing and keep a busy machine from failing them.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    // One more than two cores, since tests wait for timers and for other processes.
    maxWorkers: 3,
    sequence: { sequencer: LongFirst },
    // Loading the service takes longer than most files' tests. So files share modules, and undo what they change.
    isolate: false,
    // Halves the start of the real command, whose types are otherwise stripped each time.
    env: { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules/.cache/compiled') },
  },
})
