import { useQuery } from '@tanstack/react-query'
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

type Read = Answer<typeof ROUTE>
type Entry = Read['items'][number]

/** A transcript only grows, so each read goes on from where the last one ended. */
async function readOn(id: string): Promise<Read> {
  const known = queryClient.getQueryData<Read>([ROUTE, { id }])
  const items = [...(known?.items ?? [])]
  for (let cursor = known?.next; ;) {
    const page: Read = await call(ROUTE, { id, query: { cursor, limit: PAGE } })
    items.push(...page.items)
    if (page.items.length < PAGE) return { items, next: page.next }
    cursor = page.next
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
  const query = useQuery({ queryKey: [ROUTE, { id }], queryFn: () => readOn(id), structuralSharing: false })
  const [shown, setShown] = useState(PAGE)
  return (
    <Loaded query={query}>
      {({ items }) => {
        if (items.length === 0) return <Empty icon={SquareTerminal} title={t.none} hint={t.hint} />
        const steps = stepsOf(items)
        const first = Math.max(0, steps.length - shown)
        return (
          <div className="card transcript" role="log" aria-label={t.transcript} tabIndex={0}>
            <div>
              {first > 0 && (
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

/** A call is known by its command, path or summary: the first text among its arguments. */
function gistOf({ kind, text }: Entry): string {
  const argument =
    kind === 'tool-call' &&
    /^\{.*?"(?:command|summary|text|title|file_path|path)":\s*"((?:[^"\\]|\\.)*)/s.exec(text.slice(0, 2 * GIST))
  return argument
    ? (argument[1] ?? '').replace(/\\(.)/g, (_, escaped: string) => (/[nt]/.test(escaped) ? ' ' : escaped))
    : text.slice(0, GIST)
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
        <span className="name strong">{called ? tool?.replace(/^mcp__\w+?__/, '') : t[kind]}</span>
        <span className={`muted clip grow ${called ? 'mono' : ''}`}>{gistOf(entry)}</span>
        {(result ?? entry).failed && <Badge tone="red">{t.failed}</Badge>}
        <span className="muted small name wide-only">{formatClock(at)}</span>
      </summary>
      <pre>{text}</pre>
      {result && <pre>{result.text}</pre>}
    </details>
  )
}
