import { z } from 'zod'

const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable here, and put the secret itself in `.env`')
  .refine((name) => !/^(gh[pousr]|github_pat)_/.test(name), 'This is a token: put it in `.env` and give its name here')

const CLONE_URL = /^(?:(?:https?|ssh):\/\/[^/]+\/|git@[^:]+:)([^/]+\/[^/#?]+).*$/

const repository = z
  .string()
  .transform((text) =>
    text
      .trim()
      .replace(CLONE_URL, '$1')
      .replace(/\.git$/, ''),
  )
  .pipe(z.string().regex(/^\w[\w-]*\/(\*|(?!\.\.?$)[\w.-]+)$/, 'Write OWNER/NAME, OWNER/* or the URL of a repository'))

/** Also takes the address of the site, which is the one that people know. */
const apiUrl = z.url({ protocol: /^https?$/ }).transform((text) => {
  const url = text.replace(/\/+$/, '')
  return url === 'https://github.com' ? 'https://api.github.com' : url
})

const scope = z.enum(['issues', 'pulls', 'comments', 'ci'])

const condition = z.strictObject({
  id: z.string().regex(/^[\w-]+$/, 'Use letters, digits, `-` and `_`'),
  unassignedHours: z.number().positive().describe('Fires once for an issue that is open and unassigned for this long'),
  labels: z.array(z.string()).default([]).describe('Only for issues that have all of these'),
})

const polling = z.strictObject({
  seconds: z.number().min(0.01).default(2).describe('How often a repository is looked at, while the budget allows'),
  requestsPerMinute: z.int().min(10).default(600).describe("All of this instance's requests. GitHub allows 900"),
  ciQuietSeconds: z.number().nonnegative().default(10).describe('How long CI must stay green before it has passed'),
})

export const optionsSchema = z
  .strictObject({
    repositories: z.array(repository).min(1),
    tokenEnv: variable.optional().describe('Default: GITHUB_TOKEN'),
    app: z.strictObject({ id: z.union([z.int(), z.string().min(1)]), privateKeyEnv: variable }).optional(),
    apiUrl: apiUrl.default('https://api.github.com').describe('Enterprise Server: https://HOST/api/v3'),
    webhookSecretEnv: variable.optional(),
    handle: z
      .string()
      .regex(/^\S{2,50}$/, 'Write one word, such as "@helper"')
      .transform((handle) => (/^\w/.test(handle) ? `@${handle}` : handle))
      .optional()
      .describe("Default: the account's own mention"),
    label: z.string().min(1).optional().describe('Adding this label addresses the agent'),
    receive: z.array(scope).default([]).describe('Everything new in these scopes, not only what addresses the agent'),
    conditions: z.array(condition).default([]),
    polling: polling.prefault({}),
  })
  .refine((options) => !(options.app && options.tokenEnv), {
    path: ['app'],
    error: 'Give `app` or `tokenEnv`, not both',
  })

export type Options = z.infer<typeof optionsSchema>
export type Scope = z.infer<typeof scope>
export type Condition = z.infer<typeof condition>
