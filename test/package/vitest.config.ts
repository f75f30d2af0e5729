import { defineConfig } from 'vitest/config'

// These install the package several times over, so they stay out of `npm test`.
export default defineConfig({
  test: {
    include: ['test/package/*.check.ts'],
    testTimeout: 1_200_000,
    hookTimeout: 1_200_000,
    expect: { poll: { timeout: 60_000 } },
  },
})
