import type { Context } from '../context.ts'
import type { Deployment, Role } from '../deployment.ts'
import { BossQueue } from '../effects/boss-queue.ts'
import { showIfOutdated } from '../sources/host/policy-settings.ts'
import { openPostgres } from '../store/postgres.ts'
import type { Log } from '../support/log.ts'
import { nodeName } from './node-name.ts'
import { Presence } from './presence.ts'
import { ChangeRelay } from './relay.ts'
import { watchNodes } from './watch-nodes.ts'

const LOOK_EVERY_MS = 2000

export async function openFleet(url: string, stateDir: string, log: Log): Promise<Deployment> {
  await using parts = new AsyncDisposableStack()
  const store = await openPostgres(url)
  parts.defer(() => store.close())
  const node = nodeName(stateDir)
  const relay = new ChangeRelay(store, (message) => presence.session.tell(message))
  const presence: Presence = await Presence.open({ url, node, log, heard: (message) => relay.heard(message) })
  parts.defer(() => presence.leave())
  parts.defer(relay.start())
  const effects = await BossQueue.open(url, (job, signal, run) => presence.alone(job, signal, run), log)
  parts.defer(() => effects.stop())

  const open = parts.move()
  return {
    store,
    effects,
    node,
    lead: (job, signal, run) => presence.lead(job, signal, run),
    join: (context, role) => joinFleet(context, role, presence, relay),
    close: () => open.disposeAsync(),
  }
}

async function joinFleet(context: Context, role: Role, presence: Presence, relay: ChangeRelay) {
  const { store, engine, node, problems, config, configFile } = context
  const since = Date.now()
  const register = () => engine.nodeJoined({ id: node, role, slots: config().executor.maxWorkers, since })
  // While it was away, a command of its own may have been lost or another node may have taken over.
  const arrive = async () => {
    await engine.recoverNode(node)
    await register()
    relay.missedSome()
  }
  await arrive()
  presence.keep(arrive)

  const leaving = new AbortController()
  // One watcher is enough, and each would ask after every node.
  const watching = presence.lead('watch nodes', leaving.signal, (signal) => watchNodes(context, presence, signal))
  const looking = setInterval(() => relay.missedSome(), LOOK_EVERY_MS)
  const stops = [
    configFile.onChange(register),
    store.onChange(
      ({ type }) =>
        type === 'status' &&
        void problems
          .refresh()
          .then(() => (role === 'full' ? showIfOutdated(context) : undefined))
          .catch(() => {}),
    ),
  ]
  return async () => {
    for (const stop of stops) stop()
    clearInterval(looking)
    leaving.abort()
    await watching
    // If the database is away too, another node will find this one gone.
    await engine.nodeLeft(node).catch(() => {})
  }
}
