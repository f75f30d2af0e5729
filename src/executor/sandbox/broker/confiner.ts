import { subscribe } from 'node:diagnostics_channel'
import { writeFileSync } from 'node:fs'
import http from 'node:http'
import type { Socket } from 'node:net'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { packageFile } from '../../../support/package-files.ts'
import { MOST_REFUSED_HOSTS } from '../network.ts'
import { quote } from '../prelude.ts'
import { createAuthority } from './authority.ts'
import { DownloadCache } from './download-cache.ts'
import type { BrokerSettings, Confined, Confinement, RefusedHost } from './protocol.ts'
import { startRegistryProxy } from './registry-proxy.ts'
import { seccompFilter, socketsIn } from './unix-sockets.ts'

/** The library lets every sandbox write here, which would make it a meeting place for Tickets. */
const SHARED_BY_LIBRARY = ['/tmp/claude', '/private/tmp/claude']
const LIBRARY_PROGRAMS = join(dirname(fileURLToPath(import.meta.resolve('@anthropic-ai/sandbox-runtime'))), '../vendor')
const SOCAT = packageFile('runtime/sandbox/socat')
const FILTERING_BWRAP = packageFile('runtime/sandbox/bwrap')

const OFF_THE_LIST = /^deny network-outbound (\S{1,255}:\d+) \(host is not on the allow list\)$/

export interface Confiner {
  confine(confinement: Confinement): Promise<Confined>
  release(id: string): void
}

const literally = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }))

export async function startConfiner(settings: BrokerSettings, tell: (refused: RefusedHost) => void): Promise<Confiner> {
  // The library's proxy leaves Nagle's algorithm on, which would hold up every model request and tool call.
  for (const channel of ['net.client.socket', 'net.server.socket']) {
    subscribe(channel, (message) => (message as { socket: Socket }).socket.setNoDelay())
  }
  // The proxy variables are for `fetch`. The library heeds them by itself, and must not have them applied twice.
  http.globalAgent = new http.Agent()
  const authority = createAuthority(settings.folder, settings.caFiles)
  const socketPath = join(settings.folder, 'registries.sock')
  const cache = await DownloadCache.open(settings.cacheFolder, settings.cacheBytes)
  await startRegistryProxy(socketPath, { ...settings, authority, cache })
  // On macOS this would open the host's sockets, which Linux hides with their folders.
  const unixSockets = settings.allowUnixSockets && process.platform === 'linux'
  const filter = join(settings.folder, 'filter.bpf')
  if (unixSockets) writeFileSync(filter, seccompFilter())
  await SandboxManager.initialize({
    network: {
      allowedDomains: [],
      deniedDomains: [],
      mitmProxy: { socketPath, domains: settings.registries.map((origin) => new URL(origin).hostname) },
      // Only macOS heeds this. There a test suite could not serve on localhost without it.
      allowLocalBinding: true,
      allowAllUnixSockets: unixSockets,
    },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [], allowGitConfig: true },
    allowPty: true,
    socatPath: SOCAT,
    ...(unixSockets && { bwrapPath: FILTERING_BWRAP }),
  })
  const proxySockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()]
  const plumbing = [LIBRARY_PROGRAMS, SOCAT, ...authority.files, ...proxySockets.filter((path) => path !== undefined)]

  const refusedTo = new Map<string, Set<string>>()
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const { command: id = '', line = '' } = violations.at(-1) ?? {}
    const host = OFF_THE_LIST.exec(line)?.[1]
    const refused = refusedTo.get(id)
    if (!host || !refused || refused.has(host) || refused.size >= MOST_REFUSED_HOSTS) return
    refused.add(host)
    tell({ id, host })
  })

  return {
    async confine({ id, command, writable, shown, hidden, hosts }) {
      SandboxManager.registerCommandNetworkLists(id, { allowedDomains: hosts })
      const sockets = unixSockets ? socketsIn(shown).filter((path) => !plumbing.includes(path)) : []
      const filesystem = {
        allowWrite: literally(writable),
        denyWrite: SHARED_BY_LIBRARY,
        allowRead: literally([...shown, ...writable, ...plumbing]),
        denyRead: literally([...hidden, ...sockets, ...SHARED_BY_LIBRARY]),
      }
      const shellLine = await SandboxManager.wrapWithSandbox(command, 'bash', { filesystem }, undefined, {
        commandId: id,
        commandText: id,
      })
      refusedTo.set(id, new Set())
      const filtered = unixSockets ? `export SUPERAGENT_FILTER=${quote(filter)}; ` : ''
      return { shellLine: filtered + shellLine, env: authority.env }
    },
    release(id) {
      refusedTo.delete(id)
      SandboxManager.unregisterCommandNetworkLists(id)
      SandboxManager.cleanupAfterCommand()
    },
  }
}
