import { z } from 'zod'

const DOMAINS = new Map([
  ['feishu', 'https://open.feishu.cn'],
  ['lark', 'https://open.larksuite.com'],
])

export const chatId = z.string().regex(/^oc_\w+$/, "A chat's id starts with oc_; `init` lists the bot's chats")

export const options = z.strictObject({
  appId: z.string().regex(/^cli_[\da-fA-F]{16}$/, 'An App ID is cli_ and 16 hexadecimal digits'),
  appSecretEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable here, and put the secret itself in `.env`')
    .default('FEISHU_APP_SECRET'),
  domain: z
    .string()
    .refine(
      (domain) => DOMAINS.has(domain) || (/^https?:/.test(domain) && URL.canParse(domain)),
      'Give feishu, lark or a URL',
    )
    .default('feishu'),
  repository: z
    .union([z.string().min(1), z.array(z.string().min(1))])
    .default([])
    .describe('Where work asked for here is done: SOURCE or SOURCE:NAME, or a list of them'),
  chats: z.record(chatId, z.enum(['mentions', 'all'])).default({}),
  otherGroups: z.enum(['ignore', 'mentions']).default('ignore').describe('Groups that `chats` does not name'),
  directMessages: z.boolean().default(true),
  followUpSeconds: z
    .number()
    .nonnegative()
    .max(600)
    .default(60)
    .describe("For this long after a mention, the sender's next messages in that chat address the agent too"),
  pollSeconds: z.number().positive().default(15).describe('How often an active conversation is read from history'),
  pingTimeoutSeconds: z.number().positive().max(60).default(15).describe('A ping unanswered so long ends a connection'),
})

export type Options = z.infer<typeof options>

export interface Chat {
  id: string
  direct: boolean
}

export function baseUrlOf(domain: string): string {
  return DOMAINS.get(domain) ?? domain.replace(/\/$/, '')
}

export function modeOf(options: Options, chat: Chat): 'ignore' | 'mentions' | 'all' {
  if (chat.direct) return options.directMessages ? 'mentions' : 'ignore'
  return options.chats[chat.id] ?? options.otherGroups
}

/** All direct messages share one row of the admission table, as their chats' ids are not known beforehand. */
export const DIRECT_SCOPE = 'direct'
