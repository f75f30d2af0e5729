import type { Status } from '../../../src/api/types.ts'

export const needCount = (status: Status) => status.stages['needs-person'] + status.unavailable.length
