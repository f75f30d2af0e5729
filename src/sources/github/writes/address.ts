import { z } from 'zod'

/** The text that a receipt goes on; with none, the issue or pull request. A reply goes by the Thread's key alone. */
export const addressSchema = z.object({
  comment: z.number().optional(),
  inline: z.number().optional(),
  /** A node id, as only GraphQL reacts to reviews. */
  review: z.string().optional(),
})

export type Address = z.infer<typeof addressSchema>
