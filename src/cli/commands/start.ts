import { signInLink, TOKEN_VARIABLE } from '../../api/service-file.ts'
import { type Service, startService, startWorkerNode } from '../../app.ts'
import type { Role } from '../../deployment.ts'
import { keepMemoryTrim } from '../../support/trim-memory.ts'
import { Client } from '../client.ts'
import { installMissing } from '../install-missing.ts'
import { openConfig, type Options } from '../options.ts'
import { stopSignal } from '../signals.ts'
import { problemLines } from '../terminal/findings.ts'
import { details } from '../terminal/table.ts'
import { bold, cyan, dim, inform, print, section } from '../terminal/text.ts'

export default async function start(options: Options & { port?: number; role?: Role; yes?: boolean }): Promise<void> {
  const { config } = await openConfig(options)
  const stopping = stopSignal()
  const checks = await installMissing({ config, yes: options.yes, trySandbox: false }).catch((error: unknown) =>
    stopping.aborted ? undefined : Promise.reject(error),
  )
  if (!checks) return

  const settings = { configFile: config.file, port: options.port }
  const service = options.role === 'worker' ? undefined : await startService(settings)
  const node = service ?? (await startWorkerNode(settings))
  try {
    if (service) printAddress(service)
    else print([bold('dsh-superagent'), ` is running Tickets as the node ${node.context.node}`])
    const notInstalled = checks.flatMap((check) => (check.ok ? [] : { message: check.detail, fix: check.fix }))
    // A database that is away just now is no reason to stop.
    const status = service && (await new Client(service).call('GET /api/status').catch(() => undefined))
    print(...section('Still missing', problemLines([...notInstalled, ...(status?.missing ?? [])])))
    await keepMemoryTrim(stopping)
    inform('Stopping. Work in progress goes on after the next start')
  } finally {
    await node.stop()
  }
}

function printAddress({ url, token, context }: Service): void {
  const { server, stateDir } = context.config()
  const address = server.publicUrl ?? url
  // A token that the operator chose is theirs to keep, and a log is no place for it.
  const withheld = !process.stdout.isTTY && context.secrets.optional(TOKEN_VARIABLE) !== undefined
  const link = withheld ? `${signInLink(address, '')}$${TOKEN_VARIABLE}` : signInLink(address, token)
  print(
    [bold('dsh-superagent'), ` is running at ${url}`],
    ...details([
      [dim('Sign in'), cyan(link)],
      [dim('State'), stateDir],
    ]),
  )
}
