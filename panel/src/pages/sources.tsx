import { Radio } from 'lucide-react'
import { Link } from 'wouter'
import { sourcePath } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { CodeText } from '../components/code-text.tsx'
import { Empty, Page } from '../components/page.tsx'
import { Paged } from '../components/paged.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { Refused, SourceHealth, sourceSummary } from '../records/source.tsx'

const t = words({
  none: ['No Sources yet', '还没有来源'],
  hint: ['Run “dsh-superagent init” to connect GitHub or Feishu.', '运行 dsh-superagent init 以接入 GitHub 或飞书。'],
})

export default function Sources() {
  const sources = useRead('GET /api/sources', {})
  return (
    <Page title={common.sources}>
      <Paged query={sources} empty={<Empty icon={Radio} title={t.none} hint={t.hint} />}>
        {(items) =>
          items.map((source) => (
            <li key={source.name} className="row tall">
              <Radio data-tone={source.healthy ? 'neutral' : 'red'} />
              <div className="grow">
                <Link href={sourcePath(source.name)} className="row-link">
                  {source.name}
                </Link>
                <p className="muted">{sourceSummary(source)}</p>
                {source.problems.map(({ key, message }) => (
                  <p key={key} className="toned" data-tone="red">
                    <CodeText text={message} />
                  </p>
                ))}
              </div>
              <SourceHealth source={source} />
            </li>
          ))
        }
      </Paged>
      <Refused />
    </Page>
  )
}
