import { TriangleAlert } from 'lucide-react'
import type { Problem } from '../../../src/domain/problem.ts'
import { CodeText } from '../components/code-text.tsx'
import { Time } from '../components/time.tsx'
import { words } from '../language/words.ts'

const t = words({ fix: ['Fix: ', '解决办法：'] })

export function ProblemRow({ problem }: { problem: Problem }) {
  return (
    <li className="row tall">
      <TriangleAlert data-tone="red" />
      <div className="grow">
        <p className="strong">
          <CodeText text={problem.message} />
        </p>
        <p className="muted">
          {t.fix}
          <CodeText text={problem.fix} />
        </p>
      </div>
      <Time at={problem.since} />
    </li>
  )
}
