import { GitMerge, GitPullRequest, GitPullRequestClosed } from 'lucide-react'
import { Link } from 'wouter'
import type { TicketDetail } from '../../../../src/api/types.ts'
import { threadPath, versionPath } from '../../address.ts'
import { Copy } from '../../components/copy.tsx'
import { OutsideLink } from '../../components/outside-link.tsx'
import { Fact, Section } from '../../components/page.tsx'
import { Time } from '../../components/time.tsx'
import { formatCost, formatCount, formatDuration } from '../../language/format.ts'
import { assignmentStates, common, roles, strengths } from '../../language/terms.ts'
import { recorded, words } from '../../language/words.ts'
import { pullRequestName, threadKey } from '../../records/naming.ts'

const t = words({
  details: ['Details', '详情'],
  repository: ['Repository', '仓库'],
  branch: ['Branch', '分支'],
  pullRequest: ['Pull request', '拉取请求'],
  strength: ['Strength', '强度'],
  accepted: ['Accepted', '接单于'],
  assignments: ['Assignments', '派工'],
  usage: ['Usage', '用量'],
  turns: ['Turns', '轮次'],
  input: ['Tokens in', '输入 Token'],
  cached: ['From cache', '缓存 Token'],
  output: ['Tokens out', '输出 Token'],
  cost: ['Cost', '费用'],
})

const PULL_ICONS = {
  opening: <GitPullRequest data-tone="neutral" />,
  open: <GitPullRequest data-tone="green" />,
  merged: <GitMerge data-tone="violet" />,
  closed: <GitPullRequestClosed data-tone="neutral" />,
}

export function Details({ ticket }: { ticket: TicketDetail }) {
  const { mandate, usage } = ticket
  return (
    <aside className="stack" aria-label={t.details}>
      <Section title={t.details}>
        <dl className="facts">
          {ticket.repository && <Fact name={t.repository}>{ticket.repository.name}</Fact>}
          {ticket.head && (
            <Fact name={t.branch}>
              <Copy text={ticket.branch} />
            </Fact>
          )}
          {ticket.pullRequests.map((pull) => (
            <Fact key={pull.branch} name={t.pullRequest}>
              <span className="line">
                {PULL_ICONS[pull.state]}
                <OutsideLink href={pull.url} className="link clip">
                  {pullRequestName(pull)}
                </OutsideLink>
              </span>
            </Fact>
          ))}
          <Fact name={t.strength}>{strengths[mandate.strength]}</Fact>
          <Fact name={common.policyVersion}>
            <Link className="link id" href={versionPath(mandate.policyVersion)}>
              {mandate.policyVersion}
            </Link>
          </Fact>
          <Fact name={t.accepted}>
            <Time at={ticket.createdAt} />
          </Fact>
        </dl>
      </Section>
      <Section title={common.subscriptions}>
        {ticket.subscriptions.length === 0 && <p className="muted">{common.none}</p>}
        {ticket.subscriptions.map(({ threadId, thread, role }) => (
          <div key={threadId}>
            <Link href={threadPath(threadId)} className="clamp strong quiet-link">
              {thread?.title || threadKey(threadId)}
            </Link>
            <p className="muted small clip">
              {roles[role]} · {thread?.title ? threadKey(threadId) : thread?.source}
            </p>
          </div>
        ))}
      </Section>
      <Section title={t.assignments}>
        <ul className="stack tight">
          {ticket.assignments.map(({ id, state, node, createdAt, startedAt, endedAt, cause }) => (
            <li key={id} className="line" title={[node, cause && recorded(cause)].filter(Boolean).join(' · ')}>
              <span className="toned" data-tone={state === 'running' ? 'accent' : undefined}>
                {assignmentStates[state]}
              </span>
              <span className="muted small grow">{startedAt && endedAt && formatDuration(endedAt - startedAt)}</span>
              <Time at={createdAt} />
            </li>
          ))}
        </ul>
      </Section>
      <Section title={t.usage}>
        <dl className="facts">
          <Fact name={t.turns}>{ticket.turns}</Fact>
          <Fact name={t.input}>{formatCount(usage.input)}</Fact>
          <Fact name={t.cached}>{formatCount(usage.cached)}</Fact>
          <Fact name={t.output}>{formatCount(usage.output)}</Fact>
          {ticket.cost !== null && <Fact name={t.cost}>{formatCost(ticket.cost)}</Fact>}
        </dl>
      </Section>
    </aside>
  )
}
