import type { Script } from '../../src/standins/model/script.ts'
import { assessing } from '../../test/orchestrator/scripted.ts'
import { PERSON } from './traffic.ts'

/** Whatever an unlisted person writes is a candidate, and takes an Eval. */
export const INFERRING_POLICY = {
  rules: [{ id: 'typos', instruction: 'Fix a typo that someone reports.' }],
  sources: {
    local: {
      allowed: [PERSON],
      admission: { '*': { unlistedAddressed: 'inferred', unlistedUnaddressed: 'inferred' } },
    },
  },
}

const ignoring = assessing()

/** A Main Session that takes a second, and finds that no rule matches. */
export const slowAssessor: Script = async (request) => ({ ...(await ignoring(request)), delayMs: 1000 })
