import type { SessionUpdate, ToolCallContent } from '@agentclientprotocol/sdk'
import type { Context } from '../context.ts'
import type { TicketId } from '../domain/ids.ts'
import type { TranscriptEntry } from '../domain/transcript.ts'
import { appendTranscript } from '../store/queries/transcripts.ts'
import { maskTokens } from './secret-scan.ts'

const KEPT_CHARACTERS = 4_000_000
const LONGEST_ENTRY = 16_000
const LONGEST_NAME = 200
const MOST_UNSAVED = 500
const MOST_OPEN_CALLS = 100
/** Entries that come close together share a commit. */
const SAVE_AFTER_MS = 50
/** An agent may stream a word at a time. Text that pauses this long is taken to be whole. */
const PAUSE_MS = 500

function cutInTheMiddle(text: string): string {
  if (text.length <= LONGEST_ENTRY) return text
  const half = LONGEST_ENTRY / 2
  return `${text.slice(0, half)}\n… ${text.length - LONGEST_ENTRY} characters left out …\n${text.slice(-half)}`.toWellFormed()
}

function textOf(content: ToolCallContent): string {
  if (content.type === 'diff') return `Edited ${content.path}`
  return content.type === 'content' && content.content.type === 'text' ? content.content.text : ''
}

/** Appends to one Ticket's transcript. A transcript that cannot be written never stops the work. */
export class Transcript {
  readonly #context: Context
  readonly #id: TicketId
  readonly #calls = new Map<string, string>()
  readonly #unsaved: TranscriptEntry[] = []
  #saveTimer: NodeJS.Timeout | undefined
  #saved = Promise.resolve()
  #spoken: { kind: 'message' | 'thought'; text: string; timer: NodeJS.Timeout } | undefined

  constructor(context: Context, id: TicketId) {
    this.#context = context
    this.#id = id
  }

  add({ text, tool, callId, ...rest }: Omit<TranscriptEntry, 'at'>): void {
    this.#endSpeech()
    const mask = (each: string) => maskTokens(this.#context.secrets.mask(each))
    if (this.#unsaved.length >= MOST_UNSAVED) this.#unsaved.shift()
    this.#unsaved.push({
      at: Date.now(),
      ...rest,
      text: cutInTheMiddle(mask(text)),
      tool: tool && mask(tool).slice(0, LONGEST_NAME),
      callId: callId?.slice(0, LONGEST_NAME),
    })
    this.#saveTimer ??= setTimeout(() => void this.#save(), SAVE_AFTER_MS)
  }

  see(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (update.content.type !== 'text') return
        return this.#speak(update.sessionUpdate === 'agent_message_chunk' ? 'message' : 'thought', update.content.text)
      case 'tool_call': {
        const { toolCallId: callId, title, rawInput } = update
        const tool = title.replace(/^(?:mcp__)?superagent_+/, '')
        if (this.#calls.size >= MOST_OPEN_CALLS) this.#calls.clear()
        this.#calls.set(callId, tool)
        return this.add({ kind: 'tool-call', tool, callId, text: JSON.stringify(rawInput ?? {}) })
      }
      case 'tool_call_update': {
        const { toolCallId: callId, status, content } = update
        if (status !== 'completed' && status !== 'failed') return
        const text = (content ?? []).map(textOf).join('\n')
        this.add({ kind: 'tool-result', tool: this.#calls.get(callId), callId, text, failed: status === 'failed' })
        this.#calls.delete(callId)
        return
      }
      default:
    }
  }

  /** Answers once all that was added is in the store. */
  flush(): Promise<void> {
    this.#endSpeech()
    return this.#save()
  }

  #speak(kind: 'message' | 'thought', text: string): void {
    if (this.#spoken && (this.#spoken.kind !== kind || this.#spoken.text.length > LONGEST_ENTRY)) this.#endSpeech()
    this.#spoken ??= { kind, text: '', timer: setTimeout(() => this.#endSpeech(), PAUSE_MS) }
    this.#spoken.text += text
    this.#spoken.timer.refresh()
  }

  #endSpeech(): void {
    if (!this.#spoken) return
    const { kind, text, timer } = this.#spoken
    clearTimeout(timer)
    this.#spoken = undefined
    this.add({ kind, text })
  }

  #save(): Promise<void> {
    const { store, log } = this.#context
    clearTimeout(this.#saveTimer)
    this.#saveTimer = undefined
    this.#saved = this.#saved
      .then(async () => {
        const entries = this.#unsaved.splice(0)
        if (entries.length === 0) return
        await store.transact(async (transaction) => {
          await appendTranscript(transaction.db, this.#id, entries, KEPT_CHARACTERS)
          transaction.changed({ type: 'transcript', id: this.#id })
        })
      })
      .catch((err) => log.warn({ err, ticket: this.#id }, 'A transcript could not be written'))
    return this.#saved
  }
}
