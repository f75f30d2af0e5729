import type { PolicySettings } from '../../config/schema.ts'
import type { Context } from '../../context.ts'
import { digest } from '../../domain/ids.ts'
import { nodeProblemKey } from '../../domain/problem.ts'
import type { Json } from '../../domain/trigger.ts'
import { findPosition } from '../../store/queries/positions.ts'

/** No Source can have this name, so these positions are the Policy's own. */
const OWNER = ':policy'

/** The `policy` section of the configuration file that changed last, on whichever node. */
export async function settingsInForce({ store, config }: Context): Promise<PolicySettings> {
  return ((await findPosition(store.db, OWNER, 'settings')) as PolicySettings | undefined) ?? config().policy
}

/** A node whose file has not changed since it last spoke says nothing, so its restart undoes no other node's change. */
export async function publishSettings({ store, config, engine, node }: Context): Promise<void> {
  const settings = config().policy
  const said = digest(settings)
  if ((await findPosition(store.db, OWNER, `said by ${node}`)) === said) return
  await engine.receive(OWNER, [], { settings: settings as Json, [`said by ${node}`]: said })
}

export async function showIfOutdated(context: Context): Promise<void> {
  const { problems, config, node } = context
  const key = nodeProblemKey(node, 'policy')
  if (digest(await settingsInForce(context)) === digest(config().policy)) return problems.clear(key)
  const message = `${config().file} on ${node} has another Policy than the one in force`
  problems.raise(key, message, 'Copy the file that changed last to every node')
}
