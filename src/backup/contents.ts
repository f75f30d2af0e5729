import { z } from 'zod'

/** A backup is a gzipped tar of a state folder with these two files more, and no directory of a worker's laid out. */
export const CONTENTS_FILE = 'backup.json'
export const WORKER_FILES = 'worker.tar'

export const contentsSchema = z.object({
  format: z.literal(1),
  createdAt: z.number(),
  /** False where they are in PostgreSQL. */
  records: z.boolean(),
  /** The Tickets whose directory and Session it holds. */
  directories: z.array(z.string().regex(/^t-\w+$/)),
})

export type Contents = z.infer<typeof contentsSchema>

export type OnProgress = (doing: string) => void
