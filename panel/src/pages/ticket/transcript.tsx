import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Brain, ChevronRight, Inbox, Info, type LucideIcon, SquareTerminal, Wrench } from 'lucide-react'
import { useState } from 'react'
import type { Answer, Ticket } from '../../../../src/api/types.ts'
import { call } from '../../api/client.ts'
import { queryClient } from '../../api/queries.ts'
import { Badge } from '../../components/badge.tsx'
import { Button } from '../../components/button.tsx'
import { Loaded } from '../../components/loaded.tsx'
import { Empty } from '../../components/page.tsx'
import { Prose } from '../../components/prose.tsx'
import { formatClock } from '../../language/format.ts'
import { common, stages } from '../../language/terms.ts'
import { words } from '../../language/words.ts'

const t = words({
  transcript: ['Transcript', '执行记录'],
  none: ['Nothing yet', '暂无内容'],
  hint: ['What the worker says and runs appears here as it happens.', '执行器说的话和运行的命令会实时显示在这里。'],
  input: ['Input', '输入'],
  thought: ['Thought', '思考'],
  host: ['Host', '宿主'],
  failed: ['Failed', '失败'],
})

const ROUTE = 'GET /api/tickets/{id}/transcript'
const PAGE = 200

type Entry = Answer<typeof ROUTE>['items'][number]

interface Read extends Answer<typeof ROUTE> {
  /** Nothing comes before `items`. */
  whole: boolean
}

/** A transcript only grows, so each read goes on from where the last one ended. With no `from`, it opens at its end. */
async function readOn(request: { id: string; from?: string }): Promise<Read> {
  const { id, from } = request
  let read = queryClient.getQueryData<Read>([ROUTE, request])
  for (;;) {
    const { items, next } = await call(ROUTE, { id, query: { cursor: read?.next ?? from, limit: PAGE } })
    const last = items.length < PAGE
    read = { items: [...(read?.items ?? []), ...items], next, whole: read?.whole ?? (last || from !== undefined) }
    if (last) return read
  }
}

/** A tool's result is shown with its call. */
function stepsOf(entries: Entry[]) {
  const steps: { entry: Entry; result?: Entry }[] = []
  const calls = new Map<string | undefined, (typeof steps)[number]>()
  for (const entry of entries) {
    const called = entry.kind === 'tool-result' && calls.get(entry.callId)
    if (called) called.result = entry
    else {
      const step = { entry }
      steps.push(step)
      if (entry.kind === 'tool-call') calls.set(entry.callId, step)
    }
  }
  return steps
}

export function Transcript({ ticket: { id, stage } }: { ticket: Ticket }) {
  const [shown, setShown] = useState(PAGE)
  const request = { id, from: shown > PAGE ? '0' : undefined }
  const query = useQuery({
    queryKey: [ROUTE, request],
    queryFn: () => readOn(request),
    structuralSharing: false,
    placeholderData: keepPreviousData,
  })
  return (
    <Loaded query={query}>
      {({ items, whole }) => {
        if (items.length === 0) return <Empty icon={SquareTerminal} title={t.none} hint={t.hint} />
        const steps = stepsOf(items)
        const first = Math.max(0, steps.length - shown)
        return (
          <div className="card transcript" role="log" aria-label={t.transcript} tabIndex={0}>
            <div>
              {(first > 0 || !whole) && (
                <Button look="ghost" onClick={() => setShown(shown + PAGE)}>
                  {common.earlier}
                </Button>
              )}
              {steps.slice(first).map((step, index) => (
                <Step key={first + index} {...step} />
              ))}
              {stage === 'working' && <p className="working line muted">{stages.working}</p>}
            </div>
          </div>
        )
      }}
    </Loaded>
  )
}

const ICONS: Partial<Record<Entry['kind'], LucideIcon>> = { input: Inbox, thought: Brain, host: Info }
const GIST = 200

/** The arguments of a call, unless they were too long to be kept whole. */
function argumentsOf({ kind, text }: Entry): [string, string][] | undefined {
  if (kind !== 'tool-call') return undefined
  try {
    return Object.entries(JSON.parse(text)).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ])
  } catch {
    return undefined
  }
}

const TELLING = /^(?:command|summary|text|title|file_path|path|pattern|resource)$/

/** A call is known by its command or the like, and an Input by the words that it quotes. */
function gistOf(entry: Entry): string {
  const telling = argumentsOf(entry)?.find(([name]) => TELLING.test(name))?.[1]
  const quoted = entry.kind === 'input' ? /<quoted [^>]*>([^<]+)/.exec(entry.text)?.[1] : undefined
  return (telling ?? quoted ?? entry.text).slice(0, GIST)
}

function Step({ entry, result }: { entry: Entry; result?: Entry }) {
  const { kind, text, tool, at } = entry
  if (kind === 'message') return <Prose text={text} />
  const called = kind === 'tool-call' || kind === 'tool-result'
  const Icon = ICONS[kind] ?? (tool === 'bash' ? SquareTerminal : Wrench)
  return (
    <details>
      <summary className="line">
        <ChevronRight className="chevron" />
        <Icon data-tone="neutral" />
        <span className="fixed strong">{called ? tool : t[kind]}</span>
        <span className={`muted clip grow ${called ? 'mono' : ''}`}>{gistOf(entry)}</span>
        {(result ?? entry).failed && <Badge tone="red">{t.failed}</Badge>}
        <span className="muted small fixed wide-only">{formatClock(at)}</span>
      </summary>
      <pre>
        {argumentsOf(entry)?.map(([name, value]) => (
          <div key={name}>
            <span className="muted">{name}: </span>
            {value}
          </div>
        )) ?? text}
      </pre>
      {result && <pre>{result.text}</pre>}
    </details>
  )
}
