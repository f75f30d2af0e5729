import { writeFileSync } from 'node:fs'
import { appendFile } from 'node:fs/promises'
import type { Assignment } from '../domain/ticket.ts'
import { latestHistory } from '../store/queries/history.ts'
import type { Folder } from './directory/folder.ts'
import { refusedHostsFile } from './directory/provided.ts'
import type { Host } from './host.ts'
import { MOST_REFUSED_HOSTS } from './sandbox/network.ts'
import { maskTokens } from './secret-scan.ts'

const HISTORY_SEARCHED = 1000
const TOOL = 'network'

/** Tells of the hosts that the sandbox refuses in one Assignment. Many programs hide the proxy's answer. */
export class RefusedHosts {
  readonly #host: Host
  readonly #assignment: Assignment
  readonly #file: string
  readonly #heard = new Set<string>()
  told: Promise<void> = Promise.resolve()

  constructor(host: Host, assignment: Assignment, folder: Folder) {
    this.#host = host
    this.#assignment = assignment
    this.#file = refusedHostsFile(folder)
    // What an earlier Assignment was refused may be allowed by now.
    writeFileSync(this.#file, '')
  }

  add(refused: string): void {
    if (this.#heard.has(refused)) return
    this.#heard.add(refused)
    this.told = this.told
      .then(() => appendFile(this.#file, `${refused}\n`))
      .then(() => this.#showOnTicket(refused))
      .catch((err) => this.#host.log.warn({ err, ticket: this.#assignment.ticketId }, 'A refused host was not shown'))
  }

  async #showOnTicket(refused: string): Promise<void> {
    const { engine, store, secrets } = this.#host
    const { id, ticketId } = this.#assignment
    const reason = `${maskTokens(secrets.mask(refused))} is not in \`executor.network.allow\``
    const shown = (await latestHistory(store.db, ticketId, HISTORY_SEARCHED)).flatMap(({ happening }) =>
      happening.type === 'refused' && happening.tool === TOOL ? happening.reason : [],
    )
    if (shown.length < MOST_REFUSED_HOSTS && !shown.includes(reason)) await engine.recordRefusal(id, TOOL, reason)
  }
}
