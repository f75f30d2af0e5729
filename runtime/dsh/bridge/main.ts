import { fileURLToPath } from 'node:url'
import { boot, installFailLoud, loadOverlayPatches } from '@deepseek-ai/dsh-app-boot'
import { z } from 'zod'
import * as bridge from './bridge.ts'

// The `dsh` command would write a profile at each start, watch it, and read the repository's `.env` as its own settings.

const NAME = 'dsh-superagent'

const settings = z
  .object({
    baseUrl: z.string(),
    model: z.string(),
    contextTokens: z.number(),
    maxOutputTokens: z.number().optional(),
    images: z.boolean(),
  })
  .parse(JSON.parse(process.argv[2] ?? '{}'))

// The cache is for this process, and the worker's own programs would inherit the variable.
delete process.env.NODE_COMPILE_CACHE

const fileOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier))

installFailLoud(NAME)
const ctx = await boot(NAME, fileOf('./cordis.yml'), [
  ...loadOverlayPatches(NAME, fileOf('@deepseek-ai/dsh-base/cordis.patch.yml')),
  ...loadOverlayPatches(NAME, fileOf('./worker.patch.yml')),
  { id: 'attachment-local', disabled: !settings.images },
  {
    id: 'llm-deepseek',
    config: {
      baseURL: settings.baseUrl,
      apiKeyEnv: 'SUPERAGENT_WORKER_TOKEN',
      maxTokens: settings.maxOutputTokens,
      defaultContextWindow: settings.contextTokens,
      models: [{ id: settings.model, inputModalities: settings.images ? ['text', 'image'] : ['text'] }],
      retryPolicy: {
        mode: 'normal',
        maxRetries: 8,
        retryableCodes: ['EMPTY_RESPONSE', 'RATE_LIMIT', 'SERVER', 'TIMEOUT', 'TRANSPORT', 'STREAM_CLOSED'],
        // A longer Retry-After than this ends the turn.
        backoff: { maxDelayMs: 60_000 },
      },
    },
  },
])

const shutDown = () => void ctx.fiber.dispose().finally(() => process.exit())
process.once('SIGTERM', shutDown)
await ctx.plugin(bridge, { model: settings.model, onClosed: shutDown })
