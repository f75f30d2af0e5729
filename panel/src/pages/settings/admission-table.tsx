import { X } from 'lucide-react'
import type { AdmissionRow } from '../../../../src/domain/policy.ts'
import { IconButton } from '../../components/button.tsx'
import { words } from '../../language/words.ts'
import { AddKey } from './add-key.tsx'

const t = words({
  scope: ['Where', '接收范围'],
  everywhere: ['Everywhere', '所有范围'],
  listedUnaddressed: ['Listed, no mention', '列表内，未提及智能体'],
  unlistedAddressed: ['Unlisted, mentions it', '列表外，提及智能体'],
  unlistedUnaddressed: ['Unlisted, no mention', '列表外，未提及智能体'],
  automatic: ['No sender, such as CI', '无发送者，如 CI'],
  ignore: ['Ignore', '忽略'],
  inferred: ['Inferred', '推断'],
  explicit: ['Explicit', '明确'],
  inherited: [(value: string) => `${value} (default)`, (value: string) => `${value}（默认）`],
  add: ['A scope, such as issues or a chat id', '接收范围，如 issues 或群 id'],
  remove: [(scope: string) => `Remove the row ${scope}`, (scope: string) => `删除 ${scope} 一行`],
})

/** Each cell's choices, its default first. */
const CHOICES = {
  listedUnaddressed: ['inferred', 'ignore'],
  unlistedAddressed: ['ignore', 'inferred', 'explicit'],
  unlistedUnaddressed: ['ignore', 'inferred'],
  automatic: ['inferred', 'ignore'],
} as const satisfies { [Cell in keyof AdmissionRow]: AdmissionRow[Cell][] }

const CELLS = Object.keys(CHOICES) as (keyof AdmissionRow)[]
const EVERY_SCOPE = '*'

type Table = Record<string, Partial<AdmissionRow>>

export function AdmissionTable({ table, onChange }: { table: Table; onChange: (table: Table) => void }) {
  const scopes = [...new Set([EVERY_SCOPE, ...Object.keys(table)])]
  const nameOf = (scope: string) => (scope === EVERY_SCOPE ? t.everywhere : scope)
  const inherited = (scope: string, cell: keyof AdmissionRow) =>
    (scope !== EVERY_SCOPE && table[EVERY_SCOPE]?.[cell]) || CHOICES[cell][0]
  function remove(scope: string) {
    const { [scope]: _removed, ...rest } = table
    onChange(rest)
  }
  return (
    <div className="stack admission">
      <div className="scrolls">
        <table>
          <thead>
            <tr>
              <th>{t.scope}</th>
              {CELLS.map((cell) => (
                <th key={cell}>{t[cell]}</th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {scopes.map((scope) => (
              <tr key={scope}>
                <th scope="row">{nameOf(scope)}</th>
                {CELLS.map((cell) => (
                  <td key={cell}>
                    <select
                      className="input"
                      aria-label={`${nameOf(scope)}: ${t[cell]}`}
                      value={table[scope]?.[cell] ?? ''}
                      onChange={(event) =>
                        onChange({ ...table, [scope]: { ...table[scope], [cell]: event.target.value || undefined } })
                      }
                    >
                      <option value="">{t.inherited(t[inherited(scope, cell)])}</option>
                      {CHOICES[cell].map((choice) => (
                        <option key={choice} value={choice}>
                          {t[choice]}
                        </option>
                      ))}
                    </select>
                  </td>
                ))}
                <td>
                  {scope !== EVERY_SCOPE && (
                    <IconButton icon={X} label={t.remove(scope)} onClick={() => remove(scope)} />
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <AddKey label={t.add} onAdd={(scope) => onChange({ ...table, [scope]: table[scope] ?? {} })} />
    </div>
  )
}
