import { Cron } from 'croner'
import { z } from 'zod'

export const options = z
  .strictObject({
    cron: z.string().describe('Five fields, such as `0 9 * * mon-fri`, or six with seconds first'),
    timezone: z.string().default('UTC').describe('Such as Asia/Shanghai'),
    instruction: z.string().trim().min(1).describe('What to do at each firing'),
    channel: z.string().optional().describe('Where the result goes: SOURCE:TARGET, such as feishu:oc_123'),
    repository: z.string().optional().describe('Where the work is done: SOURCE or SOURCE:NAME'),
  })
  .superRefine(({ cron, timezone }, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message })
    if (!Cron.validate('* * * * *', { timezone }).valid) {
      return refuse('timezone', `${timezone} is not a time zone; give one such as Asia/Shanghai or UTC`)
    }
    const pattern = Cron.validate(cron, { timezone })
    if (!pattern.valid) return refuse('cron', pattern.message)
    if (!cron.includes(':') && !new Cron(cron, { timezone }).nextRun()) refuse('cron', `${cron} never comes`)
  })

export type Options = z.infer<typeof options>
