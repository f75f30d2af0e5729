import { z } from 'zod'
import { configSchema, policySchema } from '../config/schema.ts'
import { count, flag, text, texts, time } from './records.ts'

export const mode = policySchema.shape.mode.unwrap()

const members = z.array(z.object({ id: text, name: text, places: texts.optional() }))

export const policyVersion = z.object({ version: text, adoptedAt: time, inForce: flag, mode, rules: count })

export const policy = policyVersion
  .extend({
    rules: z.array(z.object({ id: text, name: text, instruction: text, enabled: flag, unattended: flag })),
    sources: z.record(
      text,
      z.object({
        allowed: members,
        bots: members,
        sync: z.unknown(),
        admission: z.record(text, z.record(text, text.optional())),
      }),
    ),
  })
  .meta({ id: 'Policy' })

export const synced = z.object({
  version: text,
  sources: z.array(z.object({ source: text, allowed: count, bots: count, errors: texts })),
})

export const prompts = configSchema.shape.prompts.unwrap()
const values = z.record(text, z.unknown())

export const settings = z.object({
  file: text,
  revision: text.describe('Of the file. A save names the one that it was based on'),
  policy: policySchema,
  prompts,
  sources: z.array(
    z.object({
      name: text,
      kind: text,
      values: values.describe('The settings that can be saved here, `enabled` among them, with defaults filled in'),
      schema: values.describe('The JSON Schema of `values`'),
      fixed: texts.describe('Keys that are changed in the file only'),
    }),
  ),
})

/** Its parts are checked as a draft of the file, so that an error names the line, key and fix. */
export const settingsChange = z.strictObject({
  revision: text,
  policy: values.optional().describe('Replaces the whole Policy'),
  prompts: prompts.optional().describe('Replaces all prompt text'),
  sources: z.record(text, values).optional().describe('By Source, the keys to change; null removes one'),
})
