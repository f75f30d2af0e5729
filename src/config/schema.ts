import { z } from 'zod'

const MINUTE = 60
const count = z.int().positive()
const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable here, and put the secret itself in `.env`')
const httpUrl = z.url({ protocol: /^https?$/ })
/** YAML reads `CI: 1` and the id `123` as numbers, where people mean the text. */
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String)

const server = z.strictObject({
  host: z.string().default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(3090),
  publicUrl: httpUrl.optional().describe('The address that people use, behind a reverse proxy'),
})

const price = z.number().nonnegative()

const model = z.strictObject({
  baseUrl: httpUrl.default('https://api.deepseek.com').describe('Any OpenAI-compatible endpoint'),
  anthropicBaseUrl: httpUrl.optional().describe('An Anthropic-style endpoint, for agents that speak only that'),
  apiKeyEnv: variable.nullable().default('DEEPSEEK_API_KEY').describe('null for a model that needs no key'),
  worker: z.string().default('deepseek-v4-flash'),
  orchestrator: z.string().default('deepseek-v4-flash'),
  contextTokens: count.optional().describe("The worker model's context size"),
  maxOutputTokens: count.optional().describe("The worker model's output limit"),
  images: z.boolean().default(false).describe('The worker model takes images'),
  prices: z.strictObject({ input: price, cached: price, output: price }).optional().describe('Per million tokens'),
})

const prompts = z.strictObject({
  communication: z.string().optional(),
  scope: z.string().optional(),
  delivery: z.string().optional(),
  identities: z.string().optional(),
})

const network = z.strictObject({
  allow: z
    .array(z.string())
    .optional()
    .describe('Hosts that a worker may reach. Default, also named by the entry `defaults`: the package registries'),
})

const repositorySettings = z.strictObject({
  prepare: z.string().optional().describe('Run once per Ticket directory, in the sandbox'),
  env: z.record(variable, scalar).optional(),
  network: network.optional(),
  model: z.string().optional(),
  prompts: prompts.optional(),
})

const agentCommand = z.strictObject({
  command: z.array(z.string()).min(1).describe('Any agent that speaks ACP on its standard streams'),
  env: z.record(variable, scalar).default({}),
})

const executor = z.strictObject({
  ...repositorySettings.pick({ prepare: true, env: true, network: true }).shape,
  agent: z.union([z.literal('dsh'), agentCommand]).default('dsh'),
  maxWorkers: count.default(4),
  sandbox: z.enum(['on', 'none']).default('on').describe('`none` only on a throw-away machine'),
  spare: z.boolean().default(true).describe('Keep a booted worker ready for the next Ticket'),
  readable: z.array(z.string()).default([]).describe('More folders that a worker may read, such as a toolchain'),
  registries: z
    .array(z.strictObject({ url: httpUrl, tokenEnv: variable, scope: z.string().optional() }))
    .default([])
    .describe('Private package registries, whose token the host adds outside the sandbox'),
  packageCacheMb: z.int().nonnegative().default(2048).describe('Package downloads kept for all Tickets'),
  allowUnixSockets: z.boolean().default(false).describe('Linux: let workers make Unix sockets, as tsx does'),
  repositories: z.record(z.string(), repositorySettings).default({}).describe('By NAME or SOURCE:NAME'),
  prepareSeconds: count.default(30 * MINUTE),
  stallSeconds: count.default(45 * MINUTE).describe('An agent silent for this long is restarted'),
  waitNoticeSeconds: z.number().nonnegative().default(60).describe('A requester kept waiting so long is told why'),
  reclaimAfterHours: z.number().nonnegative().default(72),
  minFreeDiskMb: z.int().nonnegative().default(1024),
})

const orchestrator = z.strictObject({
  maxParallel: count.default(8),
  timeoutSeconds: z.number().positive().default(90),
})

const limits = z.strictObject({
  tokensPerTicket: count.default(30_000_000),
  tokensPerDay: count.default(200_000_000),
  messagesPerHour: count.default(20).describe('Per Ticket'),
})

const admission = z.strictObject({
  listedUnaddressed: z.enum(['inferred', 'ignore']).optional(),
  unlistedAddressed: z.enum(['ignore', 'inferred', 'explicit']).optional(),
  unlistedUnaddressed: z.enum(['ignore', 'inferred']).optional(),
  automatic: z.enum(['inferred', 'ignore']).optional(),
})

const rule = z.strictObject({
  id: z.string().regex(/^[\w-]+$/, 'Use letters, digits, `-` and `_`'),
  name: z.string().optional(),
  instruction: z.string().min(1),
  enabled: z.boolean().default(true),
  unattended: z.boolean().default(false).describe("Publish work inferred from a stranger's text without approval"),
})

export const policySchema = z.strictObject({
  mode: z.enum(['off', 'observe', 'auto']).default('observe'),
  rules: z.array(rule).default([]),
  sources: z
    .record(
      z.string(),
      z.strictObject({
        allowed: z.array(scalar).default([]),
        sync: z.json().optional(),
        bots: z.array(scalar).default([]),
        admission: z.record(z.string(), admission).default({}),
      }),
    )
    .default({}),
})

const notify = z.strictObject({
  channel: z.string().optional().describe('SOURCE:TARGET, such as feishu:oc_123 or github:acme/ops#1'),
  webhookUrlEnv: variable.optional(),
  afterMinutes: z.number().nonnegative().default(30).describe('How long an Attention may wait before it is sent'),
})

const sourceName = z.string().regex(/^[\w-]+$/, 'Name a Source with letters, digits, `-` and `_`')

export const configSchema = z.strictObject({
  stateDir: z.string().optional(),
  server: server.prefault({}),
  database: z.strictObject({ urlEnv: variable }).optional().describe('PostgreSQL. Absent: SQLite in stateDir'),
  model: model.prefault({}),
  orchestrator: orchestrator.prefault({}),
  executor: executor.prefault({}),
  limits: limits.prefault({}),
  sources: z.record(sourceName, z.looseObject({ kind: z.string(), enabled: z.boolean().default(true) })).default({}),
  policy: policySchema.prefault({}),
  prompts: prompts.prefault({}),
  notify: notify.optional(),
  retentionDays: count.default(180).describe('How long the text of old Triggers and ended Tickets is kept'),
})

export type PolicySettings = z.infer<typeof policySchema>

export type Config = Omit<z.infer<typeof configSchema>, 'stateDir'> & {
  /** Absolute. The file need not exist. */
  file: string
  /** Absolute. */
  stateDir: string
}
