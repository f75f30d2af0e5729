import { CircleDashed } from 'lucide-react'
import type { Status } from '../../../../src/api/types.ts'
import { CodeText } from '../../components/code-text.tsx'
import { Section } from '../../components/page.tsx'
import { names, recorded, words } from '../../language/words.ts'

const t = words({
  title: ['Finish setting up', '完成设置'],
  hint: ['The service is running. Each step goes away once it is done.', '服务已在运行。每完成一步，该项就会消失。'],
})

const steps = names<Status['missing'][number]['key']>({
  configuration: ['Write a configuration', '编写配置文件'],
  'model-key': ["Give the model's key", '提供模型密钥'],
  repository: ['Name a repository to work on', '指定要处理的仓库'],
  allowed: ['Say who may ask for work', '指定谁可以发起工作'],
})

export function FirstRun({ missing }: Pick<Status, 'missing'>) {
  return (
    <Section title={t.title} hint={t.hint}>
      <ol className="card rows">
        {missing.map(({ key, fix }) => (
          <li key={key} className="row tall">
            <CircleDashed data-tone="amber" />
            <div className="grow">
              <p className="strong">{steps[key]}</p>
              <p className="muted">
                <CodeText text={recorded(fix)} />
              </p>
            </div>
          </li>
        ))}
      </ol>
    </Section>
  )
}
