import { z } from 'zod'
import { configSchema } from './schema.ts'

export type JsonSchema = z.core.JSONSchema.BaseSchema

/** Of what people write, before any default or transformation. */
export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
}

/** For editors. An entry of one of `kinds` is held to that kind's options; a plugin's may have any. */
export function configJsonSchema(kinds: Record<string, z.ZodType>): JsonSchema {
  const schema = jsonSchemaOf(configSchema)
  const sources = schema.properties?.sources as JsonSchema
  const entry = sources.additionalProperties as JsonSchema
  const common = { ...entry.properties, kind: { type: 'string' as const, examples: Object.keys(kinds) } }
  const byKind = Object.entries(kinds).map(([kind, options]) => {
    const { $schema: _, properties, ...rest } = jsonSchemaOf(options)
    const held = { ...rest, properties: { ...common, ...properties } }
    return { anyOf: [held, { not: { required: ['kind'], properties: { kind: { const: kind } } } }] }
  })
  sources.additionalProperties = { ...entry, properties: common, allOf: byKind }
  return { title: 'dsh-superagent configuration', ...schema }
}
