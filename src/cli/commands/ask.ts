import { randomBytes, randomUUID } from 'node:crypto'
import type { ConfigFile } from '../../config/config-file.ts'
import { OPERATOR } from '../../config/parse.ts'
import { Fault } from '../../domain/problem.ts'
import { conclude } from '../ask/conclusion.ts'
import { follow } from '../ask/follow.ts'
import { Client, findClient } from '../client.ts'
import { EXIT, Exit, type ExitCode } from '../exit.ts'
import { openConfig, type Options } from '../options.ts'
import { stopSignal } from '../signals.ts'
import { withProgress } from '../terminal/progress.ts'

export interface AskOptions extends Options {
  thread?: string
  source?: string
  yes?: boolean
}

export default async function ask(text: string, options: AskOptions): Promise<ExitCode> {
  if (text.trim() === '') throw new Exit(EXIT.usage, 'The request is empty', 'Say what you want done, in quotes')
  const configFile = await openConfig(options)
  await using cleanUp = new AsyncDisposableStack()
  const running = findClient(configFile)
  const client = running ?? (await serveForTheWhile(configFile, options, cleanUp))
  const interrupted = stopSignal()
  if (interrupted.aborted) return EXIT.interrupted

  const source = await inboxOf(client, configFile, options)
  const lack = (await client.call('GET /api/status')).missing.find(({ key }) => key === 'model-key')
  if (lack) throw new Fault(lack.message, lack.fix)

  const thread = options.thread ?? `ask-${randomBytes(4).toString('hex')}`
  const { triggerId } = await client.call('POST /api/sources/{source}/events', {
    params: { source },
    body: { id: randomUUID(), thread, actor: { id: OPERATOR }, text, addressed: true },
  })
  const result = await follow(client, triggerId, { signal: interrupted, quiet: options.json })
  return conclude({ triggerId, source, thread, ...result }, { options, config: configFile.config, stays: !!running })
}

async function serveForTheWhile({ config }: ConfigFile, { yes }: AskOptions, cleanUp: AsyncDisposableStack) {
  const [{ startService }, { installMissing }] = await Promise.all([
    import('../../app.ts'),
    import('../install-missing.ts'),
  ])
  for (const check of await installMissing({ config, yes, trySandbox: false }))
    if (!check.ok) throw new Fault(check.detail, check.fix)
  const service = await withProgress('No service is running; starting one for this request', () =>
    startService({ configFile: config.file, port: 0, logLevel: process.env.SUPERAGENT_LOG || 'silent' }),
  )
  cleanUp.defer(() => service.stop())
  return new Client(service)
}

async function inboxOf(client: Client, { config }: ConfigFile, { source }: AskOptions): Promise<string> {
  const inboxes = (await client.call('GET /api/sources')).items.flatMap((each) => (each.takesEvents ? each.name : []))
  const name = source ?? inboxes[0]
  if (name !== undefined && inboxes.includes(name)) return name
  if (inboxes.length > 0)
    throw new Exit(EXIT.usage, `"${source}" is not an inbox Source`, `Give one of: ${inboxes.join(', ')}`)
  throw new Exit(
    EXIT.usage,
    'There is no inbox Source to ask through',
    `In ${config.file}, add \`local: { kind: inbox, repository: PATH }\` to sources, and \`local: { allowed: [${OPERATOR}] }\` to policy.sources`,
  )
}
