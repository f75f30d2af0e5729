import type { Check, Problem } from '../../domain/problem.ts'
import { details } from './table.ts'
import { bold, dim, green, hanging, red, type Text } from './text.ts'

export function checkLines(checks: Check[]): Text[] {
  return details(
    checks.map((check) =>
      check.ok
        ? [[green('✓ '), check.name], dim(check.detail ?? 'ok')]
        : [[red('✗ '), check.name], withFix(check.detail, check.fix)],
    ),
  )
}

export function problemLines(problems: Pick<Problem, 'message' | 'fix'>[]): Text[] {
  return problems.map(({ message, fix }) => [red('✗ '), hanging(withFix(message, fix), 2)])
}

function withFix(cause: string, fix: string): Text {
  return [cause, '\n', bold('Fix: '), fix]
}
