interface Change {
  path: string
  before?: string
  after?: string
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null

/** Every plain value by its path. An item of a list goes by its id, so that adding one does not shift the rest. */
function leavesOf(value: unknown, path: string[] = []): [string, string][] {
  if (value === undefined) return []
  if (!isObject(value)) return [[path.join(' › '), typeof value === 'string' ? value : JSON.stringify(value)]]
  const idOf = (item: unknown) => String(isObject(item) ? item.id : item)
  const entries = Array.isArray(value) ? value.map((item) => [idOf(item), item]) : Object.entries(value)
  return entries.flatMap(([key, item]) => leavesOf(item, [...path, key]))
}

export function changesBetween(before: unknown, after: unknown): Change[] {
  const [old, now] = [new Map(leavesOf(before)), new Map(leavesOf(after))]
  return [...new Set([...old.keys(), ...now.keys()])]
    .map((path) => ({ path, before: old.get(path), after: now.get(path) }))
    .filter((change) => change.before !== change.after)
}

const MOST_SHOWN = 200

export function Changes({ changes }: { changes: Change[] }) {
  return (
    <ul className="changes stack">
      {changes.slice(0, MOST_SHOWN).map(({ path, before, after }) => (
        <li key={path}>
          <code className="muted">{path}</code>
          {before !== undefined && <del data-tone="red">{before}</del>}
          {after !== undefined && <ins data-tone="green">{after}</ins>}
        </li>
      ))}
      {changes.length > MOST_SHOWN && <li className="muted">… +{changes.length - MOST_SHOWN}</li>}
    </ul>
  )
}
