import type { Status } from '../api/types.ts'
import { envFileOf } from '../config/config-file.ts'
import type { Context } from '../context.ts'
import type { Policy } from '../domain/policy.ts'
import type { Sources } from '../sources/host/sources.ts'

/** What keeps a new installation from real work. None of it is a Problem: nothing is broken. */
export function missingParts({ config, configFile, secrets }: Context, sources: Sources, policy: Policy) {
  const { file, model } = config()
  const missing: Status['missing'] = []
  if (model.apiKeyEnv !== null && !secrets.optional(model.apiKeyEnv)) {
    const fix = `Put ${model.apiKeyEnv}=… in ${envFileOf(file)}; it is read without a restart`
    missing.push({ key: 'model-key', message: `${model.apiKeyEnv} is not set, so no model can be asked`, fix })
  }
  if (configFile.text.trim() === '') {
    const message = 'There is no configuration, so work can be asked for only from this machine'
    missing.push({ key: 'configuration', message, fix: 'Run `dsh-superagent init`' })
  }
  if (!sources.all().some(([, source]) => source.repository)) {
    const fix = `Start inside a git repository, or give a Source one in ${file}`
    missing.push({ key: 'repository', message: 'No Source has a repository to work on', fix })
  }
  const admitsSomeone = Object.values(policy.sources).some(
    ({ allowed, sync, admission }) =>
      allowed.length > 0 ||
      sync !== null ||
      Object.values(admission).some((row) => row.unlistedAddressed === 'explicit'),
  )
  if (!admitsSomeone) {
    const fix = `Name people under policy.sources.SOURCE.allowed in ${file}`
    missing.push({ key: 'allowed', message: 'Nobody may ask for work', fix })
  }
  return missing
}
