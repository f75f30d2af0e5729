import type { z } from 'zod'

const marked = new WeakSet<z.ZodType>()

/** Marks an answer that is kept across restarts. It goes into the store, so it must hold no conversation's text. */
export function lasting<Schema extends z.ZodType>(schema: Schema): Schema {
  marked.add(schema)
  return schema
}

export function isLasting(schema: z.ZodType): boolean {
  return marked.has(schema)
}
