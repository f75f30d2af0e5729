import type { z } from 'zod'
import type { EnvironmentVariable } from '../domain/environment.ts'
import type { TriggerId } from '../domain/ids.ts'
import type { Member } from '../domain/policy.ts'
import type { Check } from '../domain/problem.ts'
import type { Actor, Json, Reception, RepositoryRef, ThreadRef, TriggerContent } from '../domain/trigger.ts'
import type { WriteContent, WriteResult } from '../domain/write.ts'

export type { Member } from '../domain/policy.ts'
export { Fault, Refusal } from '../domain/problem.ts'

/** A Source kind: the code that an entry of `sources` names. */
export interface SourceKind<Options = unknown> {
  /** The entry's keys, less `kind` and `enabled`. Importing a kind must stay cheap: load its SDK when first used. */
  options: z.ZodType<Options>
  /** Keys that the panel may change. Never a command, a path, a secret's variable, or a URL that a secret is sent to. */
  editable?: string[]
  /** Does no I/O. Whatever can fail does so in `run` or in the call that needs it. */
  create(options: Options, host: SourceHost): Source
}

export function defineSource<Options>(kind: SourceKind<Options>): SourceKind<Options> {
  return kind
}

/** An event that becomes a Trigger. */
export interface SourceEvent extends TriggerContent {
  /** Derived from the event alone: the same by webhook, poll or replay. */
  id: string
  /** The first is the primary Thread. */
  threads: [ThreadRef, ...ThreadRef[]]
  /** Keys of this Source's Threads that the text points at. */
  refers?: string[]
  /** Where a reply goes. `thread` is a key, by default the primary Thread's; `source` is by default this Source. */
  channel?: { source?: string; thread?: string; address: Json }
}

/** An event outside what the Source listens to. Its text is not kept, and it may still arrive later as a Trigger. */
export interface FilteredEvent {
  id: string
  filtered: string
  url?: string
  actor?: Actor
}

export interface Received {
  triggerId: TriggerId
  status: 'stored' | 'duplicate' | 'filtered'
}

/** A Thread of this Source with a Subscription that can still deliver. */
export interface SubscribedThread {
  key: string
  /** Some subscribed Ticket is open. Otherwise only a person's message matters, as it resumes one. */
  open: boolean
  /** When the first Subscription began. */
  since: number
  lastAt: number
}

export type SourceLog = Record<'debug' | 'info' | 'warn' | 'error', (fields: object, message: string) => void>

/** What the service offers a Source instance. */
export interface SourceHost {
  /** The instance's name in the configuration. */
  readonly name: string
  readonly log: SourceLog
  /** The configuration file's folder, for relative paths. */
  readonly baseDir: string
  now(): number
  /** The value of a secret's variable, masked from then on. Throws a `Fault` when it is not set. */
  secret(variable: string): string
  /** Masks a credential that the Source obtained itself. */
  conceal(value: string): void
  /** Commits the events together with the read positions that cover them; `null` deletes a position. */
  receive(events: (SourceEvent | FilteredEvent)[], positions?: Record<string, Json>): Promise<Received[]>
  position(key: string): Promise<Json | undefined>
  /** Every position whose key starts so. */
  positions(prefix: string): Promise<Record<string, Json>>
  /** Whether an event is already a Trigger, to spare the requests that building it would take. */
  known(eventId: string): Promise<boolean>
  /** Threads of open Tickets, and those of ended Tickets that were active after `since`. */
  subscribedThreads(since: number): Promise<SubscribedThread[]>
  subscribed(threadKey: string): Promise<SubscribedThread | undefined>
  /** Whether work asked for on the Thread is undecided, queued or being done. */
  busy(threadKey: string): Promise<boolean>
  /** Calls back when some Subscription began or changed. Returns the way to stop. */
  onSubscriptions(listener: () => void): () => void
  /** Whether this Source's allowed list holds the id. */
  listed(actorId: string): Promise<boolean>
  /** The repositories that `SOURCE` or `SOURCE:NAME` stands for. Throws a `Fault` when there is no such Source. */
  repositories(reference: string): Promise<RepositoryRef[]>
  /** The Channel that `SOURCE:TARGET` stands for, by that Source's `channel`. */
  channel(reference: string): { source: string; thread: string; address: Json }
  /** Shows a problem of this Source until `healthy` is called with the same topic. */
  unhealthy(topic: string, message: string, fix: string): void
  healthy(topic: string): void
}

export interface OutgoingWrite {
  /** The same for every attempt; 27 characters, safe in a URL or a marker. */
  key: string
  thread: string
  /** `null` for a pull request, which has no Thread yet. */
  address: Json
  content: WriteContent
  /** An earlier attempt may have arrived: look for it on the platform before writing again. */
  doubtful: boolean
  /** The attempt before this one ended with its process or its node, so its request may still be on its way. */
  cutShort?: boolean
  /** Aborted once this node may no longer write. Check it last thing before a request that changes anything. */
  signal?: AbortSignal
  createdAt: number
}

/** The platform will never take this write (a locked or deleted conversation). Any other error is tried again. */
export class WriteRejected extends Error {}

/** The platform asked for a pause. */
export class RetryLater extends Error {
  readonly afterMs: number

  constructor(message: string, afterMs: number) {
    super(message)
    this.afterMs = afterMs
  }
}

/** What a Ticket may touch. Reads and tools refuse, with a `Refusal`, whatever lies outside it. */
export interface Reach {
  /** The Ticket's repository, when it is this Source's. */
  repository?: string
  /** Keys of this Source's Threads that the Ticket subscribes to. */
  threads: string[]
  /** Those of them that are the Ticket's own, and so may be written to. */
  ownThreads: string[]
}

/** One author's text within a `read`, so that the host can label it and tell a stranger's words. */
export interface Passage {
  /** `none` for the platform's own data and for the agent's writing. */
  actor: Actor
  /** When the text last changed. */
  at: number
  heading?: string
  text: string
  place?: string
}

export interface Page {
  passages: Passage[]
  /** An attachment, which the Executor puts into the Ticket's directory. */
  file?: { name: string; mediaType: string; data: Uint8Array }
  /** The cursor of the next page. */
  next?: string
}

/** How the host's git reaches a repository. Asked for anew before each use, as credentials expire. */
export interface Remote {
  url: string
  /** The value of the `Authorization` header. */
  authorization?: string
}

/** Someone's open pull request that a Ticket was asked to work on. */
export interface PullRequestCheckout {
  /** Fetchable from the Ticket's repository, forks included: `refs/pull/7/head`. */
  ref: string
  head: string
  base: string
  /** Absent where the agent may not push, so that the change is offered on its own branch. */
  push?: { repository: string; branch: string }
  /** For a fork, which anyone can fill: whose commits they are, and the latest time that they can be from. */
  filled?: Pick<Passage, 'actor' | 'at' | 'place'>
}

export interface RepositoryPort {
  names(): Promise<string[]>
  remote(name: string): Promise<Remote>
  /** Present only where the platform has pull requests; answers nothing for a Thread that is not an open one. */
  pullRequest?(threadKey: string): Promise<PullRequestCheckout | undefined>
  /** Who the agent's commits are by. */
  identity?(): Promise<{ name: string; email: string }>
  /** How a commit credits one of this Source's people. */
  credit?(actor: { id: string; name: string }): { name: string; email: string }
}

export interface ToolContext {
  reach: Reach
  /** A Trigger of this Source that reached the Ticket. Refuses any other. */
  trigger(id: string): Promise<{ thread: string; address: Json; metadata?: Json }>
  /** Queues a durable write, which comes back through `Source.write`, and answers in words how it went. */
  write(thread: string, address: Json, input: Json): Promise<string>
}

/** A worker tool that a Source contributes to Tickets working in its repositories. */
export interface SourceTool<Input = unknown> {
  name: string
  description: string
  input: z.ZodType<Input>
  call(input: Input, context: ToolContext): Promise<string | Page>
}

/** A running instance. Only `listens` and `write` are required. */
export interface Source {
  /** Whether today's configuration would still receive such a Trigger: a Mandate's revalidation asks. */
  listens(reception: Reception, addressed: boolean): boolean
  /** Writes once, however often it is called with the same key. */
  write(write: OutgoingWrite): Promise<WriteResult>
  /** Polls or streams until aborted, on one node at a time. After a throw it is shown and run again, with backoff. */
  run?(signal: AbortSignal): Promise<void>
  /** `POST /hooks/{source}`. Checks the signature, and answers only once the events are durable. */
  webhook?(request: Request): Promise<Response>
  /** `POST /api/sources/{source}/events`, already authenticated. Refuses a malformed body. */
  submit?(body: unknown): Promise<Received>
  /** The stable id behind a name in `allowed` or `bots`. The host pins it while the name stays in the file. */
  identify?(name: string): Promise<Member>
  /** What to write in `allowed` or `bots` for a sender, where that is not their id. */
  listedAs?(actor: { id: string; name: string }): string
  /** The people that the Policy's `sync` stands for now. A `Fault` or `Refusal` says that asking again will not help. */
  members?(sync: Json): Promise<Member[]>
  /** The Channel for a target written in the configuration: a chat's id, `acme/widgets#1`. */
  channel?(target: string): { thread: string; address: Json }
  /** Candidates, best first, for what a pasted link or id stands for. Empty when it is not this Source's. */
  locate?(reference: string): { eventIds: string[]; thread?: string } | undefined
  /** The key of a Thread that a Ticket may follow. Refuses one outside its reach. */
  follow?(reference: string, reach: Reach): Promise<ThreadRef>
  reads?: {
    /** Tells a worker which resources there are, a line each. A Thread's key is always one. */
    description: string
    /** Answers nothing for a resource that is not this Source's. */
    read(resource: string, reach: Reach, cursor?: string): Promise<Page | undefined>
  }
  repository?: RepositoryPort
  tools?: SourceTool[]
  environment?(reach: Reach): EnvironmentVariable[]
  /** For `doctor`: tries every credential and permission, changing nothing. */
  check?(): Promise<Check[]>
}
