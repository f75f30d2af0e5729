import type { EnvironmentVariable } from '../../domain/environment.ts'
import { Fault, messageOf } from '../../domain/problem.ts'
import type { Ticket } from '../../domain/ticket.ts'
import { visibleCharacters } from '../../domain/text.ts'
import { RetryLater } from '../../sources/contract.ts'
import { backoff, pause } from '../../support/backoff.ts'
import { environmentOf } from '../environment.ts'
import type { Host } from '../host.ts'
import { settingsFor } from '../settings.ts'
import type { Transcript } from '../transcript.ts'
import { checkOut, REMOVE_LOCKS, syncDirectory } from './checkout.ts'
import type { Directory } from './directory.ts'
import { provideEnvironment, provideGitSettings } from './provided.ts'

const FETCH_ATTEMPTS = 7
const PASSING =
  /could not resolve|failed to connect|timed out|too slow|reset by peer|early EOF|(?:error:|answered) (?:429|5\d\d)|fetch failed|cannot be reached/i
const SHOWN_OUTPUT = 1500
/** Scripts open /dev/stderr, which takes a real pipe. A daemon may keep that open, so it is drained for a second. */
const THROUGH_PIPE = `
exec > >(cat) 2>&1; drain=$!
bash -ec "$1"; code=$?
exec >&- 2>&-
for _ in {1..100}; do kill -0 $drain || break; sleep 0.01; done
exit $code`

/** The directory cannot be made ready until a person has changed something. */
export class SetupFailure extends Error {}

export interface Preparation {
  host: Host
  directory: Directory
  ticket: Ticket
  transcript: Transcript
  signal: AbortSignal
}

export interface Prepared {
  environment: EnvironmentVariable[]
  /** It was checked out just now, so it holds nothing of earlier turns. */
  fresh: boolean
  /** The trailer that credits the requester. */
  credit: string | undefined
}

function creditFor({ sources }: Host, { mandate: { sender, strength, received } }: Ticket): string | undefined {
  if (sender.type !== 'person' || strength !== 'explicit') return undefined
  const credited = sources.get(received.source)?.repository?.credit?.(sender)
  const plain = (text: string) =>
    visibleCharacters(text)
      .replaceAll(/[\s<>`]+/g, ' ')
      .trim()
      .slice(0, 100)
  return credited
    ? `Co-authored-by: ${plain(credited.name)} <${plain(credited.email)}>`
    : `Requested-by: ${plain(sender.name)}`
}

/** A network that is down for a minute is no reason to ask a person. */
export async function patiently({ transcript, signal }: Preparation, work: () => Promise<unknown>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await work()
      return
    } catch (error) {
      signal.throwIfAborted()
      const cause = `The repository could not be checked out. ${messageOf(error)}`
      const askedMs = error instanceof RetryLater ? error.afterMs : undefined
      if (askedMs === undefined && (attempt >= FETCH_ATTEMPTS || !PASSING.test(cause)))
        throw new SetupFailure(error instanceof Fault ? `${cause}. ${error.fix}` : cause, { cause: error })
      transcript.add({ kind: 'host', text: cause, failed: true })
      await pause(askedMs ?? backoff(attempt, 1000, 30_000), signal)
    }
  }
}

async function runPrepare({ host, directory, transcript, signal }: Preparation, environment: EnvironmentVariable[]) {
  const { prepare } = settingsFor(host.config(), directory.repository)
  if (!prepare || !directory.state.checkout?.commit) return
  const { prepareSeconds } = host.config().executor
  const { place } = directory
  const env = { ...place.env, ...Object.fromEntries(environment.map(({ key, value }) => [key, value])) }
  transcript.add({ kind: 'host', text: `Preparing the directory: ${prepare}` })
  const { code, stdout, timedOut } = await (
    await host.sandbox()
  ).run(
    { ...place, env, command: ['bash', '-c', THROUGH_PIPE, 'bash', prepare] },
    { signal, timeoutMs: prepareSeconds * 1000 },
  )
  signal.throwIfAborted()
  if (stdout.trim()) transcript.add({ kind: 'host', text: stdout.trim(), failed: code !== 0 })
  if (code === 0) return
  const how = timedOut ? `ran past executor.prepareSeconds (${prepareSeconds})` : `failed with exit code ${code}`
  const output = host.secrets.mask(stdout).slice(-SHOWN_OUTPUT).trim()
  throw new SetupFailure(
    `The prepare command \`${prepare}\` ${how}. Correct it, then retry the Ticket.\n${output}`.trim(),
  )
}

/** Makes the directory ready for a turn, doing only what an earlier Assignment has not. */
export async function prepareDirectory(preparation: Preparation): Promise<Prepared> {
  const { host, directory, ticket, signal } = preparation
  const { phase } = directory.state
  const { repository } = directory
  const mirror = repository && host.mirrors.of(repository)
  if (phase === 'fresh') await patiently(preparation, () => checkOut(host, directory, ticket, signal))
  else if (repository) await directory.run(REMOVE_LOCKS, [], signal)

  const { checkout } = directory.state
  const credit = checkout && creditFor(host, ticket)
  const environment = await environmentOf(host, ticket, directory)
  await provideEnvironment(directory.folder, environment)
  if (mirror && checkout) await provideGitSettings(directory.folder, mirror.path, checkout, credit)
  // After a move to another machine, the objects that the clone borrows have yet to be fetched.
  if (repository && (phase === 'trimmed' || !mirror?.exists))
    await patiently(preparation, () => syncDirectory(host, directory, repository, signal))
  if (phase !== 'in-use') {
    await runPrepare(preparation, environment)
    directory.state = { phase: 'in-use', checkout }
  }
  return { environment, fresh: phase === 'fresh', credit }
}
