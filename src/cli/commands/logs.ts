import type { TranscriptEntry, TranscriptKind } from '../../domain/transcript.ts'
import { connect } from '../client.ts'
import type { Options } from '../options.ts'
import { stopSignal } from '../signals.ts'
import { dateTime } from '../terminal/quantities.ts'
import { bold, cyan, dim, indented, print, printJson, red, type Text, yellow } from '../terminal/text.ts'
import { toolName, transcriptReader } from '../transcript.ts'

const STYLES: Record<TranscriptKind, (text: Text) => Text> = {
  input: yellow,
  message: bold,
  thought: dim,
  'tool-call': cyan,
  'tool-result': dim,
  host: dim,
}

export default async function logs(id: string, options: Options & { follow?: boolean }): Promise<void> {
  const client = await connect(options)
  const newEntries = transcriptReader(client, id, 'start')
  await client.watch(stopSignal(), async () => {
    // The state is read first, so that the last entries of a Ticket that ends meanwhile are not left out.
    const { state } = await client.call('GET /api/tickets/{id}', { params: { id } })
    for await (const entry of newEntries()) {
      if (options.json) printJson(entry, 0)
      else print(...linesOf(entry))
    }
    return !options.follow || state === 'ended' ? state : undefined
  })
}

function linesOf(entry: TranscriptEntry): Text[] {
  const label = entry.tool ? `${entry.kind} ${toolName(entry)}` : entry.kind
  const heading = entry.failed ? red(`${label} (failed)`) : STYLES[entry.kind](label)
  return [[dim(dateTime(entry.at)), ' ', heading], indented(entry.text.trimEnd())]
}
