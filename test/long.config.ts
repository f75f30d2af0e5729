import { defineConfig } from 'vitest/config'
import base from '../vitest.config.ts'

// Each of these takes minutes, so they stay out of `npm test`.
export default defineConfig({ test: { ...base.test, include: ['test/**/*.long.ts'] } })
