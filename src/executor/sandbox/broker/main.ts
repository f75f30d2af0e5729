import { rmSync } from 'node:fs'
import { messageOf } from '../../../domain/problem.ts'
import type { Confiner } from './confiner.ts'
import type { BrokerAnswer, BrokerRequest, Numbered, RefusedHost } from './protocol.ts'

/**
 * The sandbox library runs in this process of its own. It keeps global state, handles signals, guards files under its
 * working directory and starts a relay that would outlive a killed service. Downloads stay off the service's loop too.
 */
export const BROKER_FILE = import.meta.filename

const send = (message: Numbered<BrokerAnswer> | RefusedHost) => void process.send?.(message, () => {})

function serve(): void {
  const folder = process.cwd()
  let confiner: Confiner

  async function answer(request: BrokerRequest): Promise<BrokerAnswer> {
    switch (request.kind) {
      case 'start':
        confiner = await (await import('./confiner.ts')).startConfiner(request.settings, send)
        return {}
      case 'confine':
        return { confined: await confiner.confine(request.confinement) }
      case 'release':
        confiner.release(request.id)
        return {}
    }
  }

  /** The relay may be making its socket in the folder at this moment, and must go even if the folder does not. */
  function end(): void {
    try {
      rmSync(folder, { recursive: true, force: true, maxRetries: 2 })
    } finally {
      process.kill(-process.pid, 'SIGKILL')
    }
  }

  process.on('message', (request: Numbered<BrokerRequest>) => {
    void answer(request)
      .catch((error) => ({ error: messageOf(error) }))
      .then((answered) => send({ ...answered, serial: request.serial }))
  })
  process
    .once('disconnect', end)
    .once('SIGTERM', end)
    .once('uncaughtException', (error) => (console.error(error), end()))
  if (!process.connected) end()
}

if (process.argv[1] === BROKER_FILE) serve()
