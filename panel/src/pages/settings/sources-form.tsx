import type { Settings } from '../../../../src/api/types.ts'
import { Checkbox } from '../../components/field.tsx'
import { words } from '../../language/words.ts'
import { useDraft } from './draft.ts'
import { SaveBar } from './save-bar.tsx'
import { type Schema, SchemaField } from './schema-field.tsx'

const t = words({
  enabled: ['Enabled', '启用'],
  fixed: ['In the file only: ', '仅可在文件中修改：'],
})

type Values = Record<string, Record<string, unknown>>

/** Only what was changed is sent, so that defaults are not written into the file. */
function changedIn(draft: Values, saved: Values): Values {
  const sources = Object.entries(saved).map(([name, old]) => {
    const now = draft[name] ?? old
    const keys = Object.keys({ ...old, ...now }).filter((key) => JSON.stringify(now[key]) !== JSON.stringify(old[key]))
    return [name, Object.fromEntries(keys.map((key) => [key, now[key] ?? null]))] as const
  })
  return Object.fromEntries(sources.filter(([, changed]) => Object.keys(changed).length > 0))
}

export function SourcesForm({ settings }: { settings: Settings }) {
  const saved: Values = Object.fromEntries(settings.sources.map(({ name, values }) => [name, values]))
  const draft = useDraft('sources', settings, saved, (values) => ({ sources: changedIn(values, saved) }))
  return (
    <>
      <div className="stack">
        {settings.sources.map(({ name, kind, schema, fixed, values: inFile }) => {
          const values = draft.value[name] ?? inFile
          const set = (key: string, value: unknown) =>
            draft.edit({ ...draft.value, [name]: { ...values, [key]: value } })
          const inFileOnly = fixed.filter((key) => key !== 'kind')
          const fields = Object.entries((schema as Schema).properties ?? {}).filter(([key]) => key !== 'enabled')
          return (
            <div key={name} className="card padded stack" role="group" aria-label={name}>
              <div className="line">
                <h2 className="grow">
                  {name} {kind !== name && <span className="count">{kind}</span>}
                </h2>
                <Checkbox
                  label={t.enabled}
                  checked={values.enabled !== false}
                  onChange={(enabled) => set('enabled', enabled)}
                />
              </div>
              {fields.length > 0 && (
                <div className="fields options">
                  {fields.map(([key, field]) => (
                    <SchemaField
                      key={key}
                      name={key}
                      schema={field}
                      value={values[key]}
                      onChange={(value) => set(key, value)}
                    />
                  ))}
                </div>
              )}
              {inFileOnly.length > 0 && (
                <p className="muted small">
                  {t.fixed}
                  {inFileOnly.join(', ')}
                </p>
              )}
            </div>
          )
        })}
      </div>
      <SaveBar draft={draft} />
    </>
  )
}
