import { configJsonSchema, type JsonSchema } from '../config/json-schema.ts'
import { BUILT_IN_KINDS, loadKind } from '../sources/host/kinds.ts'

/** The configuration file's JSON Schema, with the options of every built-in Source kind. */
export async function wholeConfigSchema(): Promise<JsonSchema> {
  const kinds = BUILT_IN_KINDS.map(async (kind) => [kind, (await loadKind(kind, '')).options] as const)
  return configJsonSchema(Object.fromEntries(await Promise.all(kinds)))
}
