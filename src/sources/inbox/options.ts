import { z } from 'zod'

export const options = z.strictObject({
  repository: z.string().min(1).optional().describe('A path or URL. Work is done on it, and pushed there as a branch'),
})
