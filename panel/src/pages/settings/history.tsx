import { GitCommitHorizontal } from 'lucide-react'
import { Link } from 'wouter'
import type { Policy } from '../../../../src/api/types.ts'
import { useQueryValues, versionPath } from '../../address.ts'
import { useRead } from '../../api/queries.ts'
import { Badge } from '../../components/badge.tsx'
import { Loaded } from '../../components/loaded.tsx'
import { Fact, Section } from '../../components/page.tsx'
import { Paged } from '../../components/paged.tsx'
import { Time } from '../../components/time.tsx'
import { formatMoment } from '../../language/format.ts'
import { common } from '../../language/terms.ts'
import { plural, words } from '../../language/words.ts'
import { Changes, changesBetween } from './changes.tsx'
import { modes } from './modes.ts'

const t = words({
  inForce: ['In force', '生效中'],
  ruleCount: [(count: number) => plural(count, 'rule'), (count: number) => `${count} 条规则`],
  adopted: ['Adopted', '采用时间'],
  mode: ['Accept mode', '接单模式'],
  rules: ['Rules', '规则'],
  disabled: ['Disabled', '已停用'],
  lists: ['Listed people and bots', '列表中的人和机器人'],
  since: ['What has changed since', '此后的变化'],
})

export function History() {
  const versions = useRead('GET /api/policy/versions', { query: { cursor: useQueryValues().cursor } })
  return (
    <Paged query={versions} empty={null}>
      {(items) =>
        items.map(({ version, inForce, mode, rules, adoptedAt }) => (
          <li key={version} className="row">
            <GitCommitHorizontal data-tone="neutral" />
            <Link href={versionPath(version)} className="row-link">
              <code>{version}</code>
            </Link>
            <span className="muted clip grow">
              {modes[mode]} · {t.ruleCount(rules)}
            </span>
            {inForce && <Badge tone="green">{t.inForce}</Badge>}
            <Time at={adoptedAt} />
          </li>
        ))
      }
    </Paged>
  )
}

function contentOf({ mode, rules, sources }: Policy) {
  const parts = Object.entries(sources).map(([name, { allowed, bots, ...rest }]) => {
    const names = (members: typeof allowed) =>
      members.map((member) => [member.name, ...(member.places ?? [])].join(' '))
    return [name, { ...rest, allowed: names(allowed), bots: names(bots) }]
  })
  return { mode, rules, sources: Object.fromEntries(parts) }
}

export function Version({ version }: { version: string }) {
  const query = useRead('GET /api/policy/versions/{version}', { version })
  const inForce = useRead('GET /api/policy', {}).data
  return (
    <Loaded query={query}>
      {(policy) => (
        <>
          <div className="stack">
            <div className="line">
              <h2 className="lead">
                {common.policyVersion} {version}
              </h2>
              {policy.inForce && <Badge tone="green">{t.inForce}</Badge>}
            </div>
            <dl className="facts">
              <Fact name={t.adopted}>{formatMoment(policy.adoptedAt)}</Fact>
              <Fact name={t.mode}>{modes[policy.mode]}</Fact>
            </dl>
          </div>
          {inForce && !policy.inForce && (
            <Section title={t.since}>
              <div className="card padded">
                <Changes changes={changesBetween(contentOf(policy), contentOf(inForce))} />
              </div>
            </Section>
          )}
          {policy.rules.length > 0 && (
            <Section title={t.rules}>
              <ul className="card rows">
                {policy.rules.map(({ id, name, instruction, enabled }) => (
                  <li key={id} className="row tall">
                    <div className="grow">
                      <p className="strong">{name}</p>
                      <p className="muted plain">{instruction}</p>
                    </div>
                    {!enabled && <Badge>{t.disabled}</Badge>}
                  </li>
                ))}
              </ul>
            </Section>
          )}
          <Section title={t.lists}>
            <dl className="card padded facts">
              {Object.entries(policy.sources).map(([source, { allowed, bots }]) => (
                <Fact key={source} name={source}>
                  {[...allowed, ...bots].map(({ name }) => name).join(', ') || common.none}
                </Fact>
              ))}
            </dl>
          </Section>
        </>
      )}
    </Loaded>
  )
}
