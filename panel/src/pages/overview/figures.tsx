import type { ReactNode } from 'react'
import type { Status } from '../../../../src/api/types.ts'
import type { Usage } from '../../../../src/domain/usage.ts'
import { Time } from '../../components/time.tsx'
import { formatClock, formatCount, formatTally, formatUtcDay } from '../../language/format.ts'
import { words } from '../../language/words.ts'
import { Bars } from './bars.tsx'

const t = words({
  load: ['Load', '负载'],
  busy: [(most: number) => `of ${most} workers busy`, (most: number) => `/ ${most} 个执行器忙碌`],
  queued: ['Tickets queued', '排队的工单'],
  evals: ['Evals running', '进行中的评估'],
  undecided: ['Triggers waiting for Eval', '等待评估的触发'],
  started: ['started', '启动于'],
  flow: ['Last 24 hours', '最近 24 小时'],
  flowSummary: [
    (triggers: string, ended: string) => `accepted · ${triggers} Triggers · ${ended} ended`,
    (triggers: string, ended: string) => `个接单 · ${triggers} 个触发 · ${ended} 个结束`,
  ],
  triggers: ['Triggers', '触发'],
  accepted: ['Accepted', '接单'],
  tokens: ['Tokens today', '今日 Token'],
  budget: [(limit: string) => `of ${limit}`, (limit: string) => `/ ${limit}`],
  fortnight: ['Tokens, last 14 days', '最近 14 天的 Token 用量'],
  cached: ['Cached', '缓存命中'],
  fresh: ['Not cached', '未缓存'],
})

const totalOf = ({ input, cached, output }: Usage) => input + cached + output

function Figure({ title, value, unit, children }: { title: string; value: string; unit: string; children: ReactNode }) {
  return (
    <section className="card padded figure">
      <h2 className="muted small strong">{title}</h2>
      <p>
        <b>{value}</b> <span className="muted">{unit}</span>
      </p>
      {children}
    </section>
  )
}

function Legend({ since, total, part }: { since: string; total: string; part: string }) {
  return (
    <p className="line legend muted">
      <span className="grow">{since}</span>
      <span className="total">{total}</span>
      <span className="part">{part}</span>
    </p>
  )
}

export function Figures({ status }: { status: Status }) {
  return (
    <div className="figures">
      <Load status={status} />
      <Flow flow={status.flow} />
      <Tokens tokens={status.tokens} />
    </div>
  )
}

function Meter({ workers, maxWorkers }: { workers: number; maxWorkers: number }) {
  return (
    <div className="meter">
      <div style={{ width: `${Math.min(100, (100 * workers) / maxWorkers)}%` }} />
    </div>
  )
}

function Load({ status: { load, stages, nodes } }: { status: Status }) {
  return (
    <Figure title={t.load} value={String(load.workers)} unit={t.busy(load.maxWorkers)}>
      <Meter {...load} />
      <dl className="tally small">
        <dt>{t.queued}</dt>
        <dd>{formatTally(stages.queued)}</dd>
        <dt>{t.evals}</dt>
        <dd>{load.evals}</dd>
        <dt>{t.undecided}</dt>
        <dd>{formatTally(load.queuedTriggers)}</dd>
      </dl>
      {nodes.length > 1 && (
        <ul className="nodes small">
          {nodes.map((node) => (
            <li key={node.name} className="line">
              <span className="clip strong">{node.name}</span>
              <span className="muted clip grow">
                {t.started} <Time at={node.startedAt} />
              </span>
              {node.workers}/{node.maxWorkers}
            </li>
          ))}
        </ul>
      )}
    </Figure>
  )
}

function Flow({ flow }: Pick<Status, 'flow'>) {
  const sum = (key: 'triggers' | 'accepted' | 'ended') => formatCount(flow.reduce((all, hour) => all + hour[key], 0))
  const bars = flow.map(({ at, triggers, accepted }) => ({
    at,
    total: triggers,
    part: accepted,
    title: `${formatClock(at)} · ${t.triggers} ${triggers} · ${t.accepted} ${accepted}`,
  }))
  return (
    <Figure title={t.flow} value={sum('accepted')} unit={t.flowSummary(sum('triggers'), sum('ended'))}>
      <Bars bars={bars} label={t.flow} />
      <Legend since={flow[0] ? formatClock(flow[0].at) : ''} total={t.triggers} part={t.accepted} />
    </Figure>
  )
}

function Tokens({ tokens: { days, limit } }: Pick<Status, 'tokens'>) {
  const bars = days.map((day) => ({
    at: day.at,
    total: totalOf(day),
    part: day.input + day.output,
    title: `${formatUtcDay(day.at)} · ${formatCount(totalOf(day))} · ${t.cached} ${formatCount(day.cached)}`,
  }))
  return (
    <Figure title={t.tokens} value={formatCount(bars.at(-1)?.total ?? 0)} unit={t.budget(formatCount(limit))}>
      <Bars bars={bars} label={t.fortnight} />
      <Legend since={days[0] ? formatUtcDay(days[0].at) : ''} total={t.cached} part={t.fresh} />
    </Figure>
  )
}
