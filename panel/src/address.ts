import { usePathname, useSearch } from 'wouter/use-browser-location'

const within = (list: string) => (id: string) => `/${list}/${encodeURIComponent(id)}`

export const ticketPath = within('tickets')
export const threadPath = within('threads')
export const triggerPath = within('triggers')
export const decisionPath = within('decisions')
export const sourcePath = within('sources')
export const versionPath = within('settings/history')

export function withQuery(path: string, values: Record<string, string | undefined>): string {
  const query = new URLSearchParams(Object.entries(values).flatMap(([key, value]) => (value ? [[key, value]] : [])))
  return query.size > 0 ? `${path}?${query}` : path
}

/** The router's own parameters are half decoded, which spoils an id or a search that holds `%`. */
export const useSegments = () => usePathname().split('/').slice(1).map(decodeURIComponent)
export const useQueryValues = (): Record<string, string | undefined> =>
  Object.fromEntries(new URLSearchParams(useSearch()))
