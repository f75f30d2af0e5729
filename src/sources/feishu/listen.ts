import type { SourceHost } from '../contract.ts'
import { Api, type App } from './api.ts'
import { type Listener, stayConnected } from './connection.ts'
import { explain } from './errors.ts'
import { Intake } from './intake.ts'
import type { Options } from './options.ts'
import { Poller } from './poll.ts'

/** The long connection and the reading of history, side by side, until aborted or the store fails. */
export async function listen(options: Options, host: SourceHost, app: App, stopped: AbortSignal): Promise<void> {
  const ended = new AbortController()
  const signal = AbortSignal.any([stopped, ended.signal])
  const api = new Api(app, signal)
  const intake = new Intake(options, host, api)
  const poller = new Poller(options, host, api, intake)
  const firstAttempt = Promise.withResolvers<void>()

  const shown = async (taking: Promise<void>) => {
    try {
      await taking
      host.healthy('events')
    } catch (error) {
      const { detail, fix } = explain(error)
      if (!signal.aborted) host.unhealthy('events', `A Feishu message could not be taken in yet. ${detail}`, fix)
      poller.missed()
      throw error
    }
  }
  const listener: Listener = {
    message: (message, chat) => shown(intake.takeLive(message, chat)),
    recall: (id, chat, at) => shown(intake.recall(id, chat, at ?? host.now())),
    connected() {
      host.log.info({}, 'Connected to Feishu')
      host.healthy('connection')
      poller.connected()
      firstAttempt.resolve()
    },
    disconnected(cause) {
      const { detail, fix } = explain(cause)
      host.unhealthy('connection', `Feishu's long connection is down. ${detail}`, fix)
      poller.disconnected()
      firstAttempt.resolve()
    },
  }

  await poller.prepare()
  const connection = stayConnected(api, options.pingTimeoutSeconds, listener, signal)
  try {
    // A recovery made before the connection is up would leave a gap, and be made again.
    await Promise.race([firstAttempt.promise, connection])
    await poller.run(signal)
  } finally {
    ended.abort()
    await connection
    await intake.settled()
  }
}
