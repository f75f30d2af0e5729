import { defineConfig } from 'vitest/config'
import base from '../../vitest.config.ts'

// These download other people's agents, so they stay out of `npm test`.
export default defineConfig({
  test: { ...base.test, include: ['test/external/*.test.ts'], exclude: [], testTimeout: 600_000, maxWorkers: 1 },
})
