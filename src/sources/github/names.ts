/** An issue or a pull request. */
export interface Conversation {
  repository: string
  number: number
}

/** A Conversation, or with `root` the review thread in it that this comment began. */
export interface Place extends Conversation {
  root?: number
}

const KEY = /^(\w[\w-]*\/(?!\.\.?#)[\w.-]+)?#(\d{1,9})(?:\/r(\d{1,16}))?$/
const PAGE = /^\/(\w[\w-]*\/[\w.-]+)\/(?:issues|pull)\/(\d{1,9})(?:\/|$)/
const ANCHORS: [RegExp, (id: string) => string][] = [
  [/^#issuecomment-(\d+)$/, (id) => eventIds.comment(id)],
  [/^#(?:discussion_)?r(\d+)$/, (id) => eventIds.inline(id)],
  [/^#pullrequestreview-(\d+)$/, (id) => eventIds.review(id)],
  [/^#event-(\d+)$/, (id) => eventIds.event(id)],
]

/** GitHub numbers each kind of thing by itself. */
export const eventIds = {
  opened: (conversation: Conversation) => `opened:${keyOf(conversation)}`,
  notification: (conversation: Conversation) => `notification:${keyOf(conversation)}`,
  comment: (id: number | string) => `comment:${id}`,
  inline: (id: number | string) => `inline:${id}`,
  review: (id: number | string) => `review:${id}`,
  event: (id: number | string) => `event:${id}`,
}

/** GitHub ignores case in logins, labels and the names of repositories. */
export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase()
}

export function ownerOf(repository: string): string {
  return repository.slice(0, repository.indexOf('/')).toLowerCase()
}

export function keyOf({ repository, number, root }: Place): string {
  return `${repository.toLowerCase()}#${number}${root ? `/r${root}` : ''}`
}

export function conversationOf({ repository, number }: Place): Conversation {
  return { repository, number }
}

export function issuePath({ repository, number }: Conversation): string {
  return `/repos/${repository}/issues/${number}`
}

export function pullPath({ repository, number }: Conversation): string {
  return `/repos/${repository}/pulls/${number}`
}

/** The repository that holds an issue now, whatever name it was asked for by. */
export function homeOf(issue: { html_url: string }): string {
  return issue.html_url.split('/').slice(-4, -2).join('/')
}

/** Reads a Thread's key. `#12` alone lies in `home`. */
export function parseKey(key: string, home?: string): Place | undefined {
  const [, repository = home, number, root] = KEY.exec(key) ?? []
  if (!repository || !number) return undefined
  return { repository, number: Number(number), root: root ? Number(root) : undefined }
}

/** The site that an API belongs to. */
export function siteOf(apiUrl: string): URL {
  const site = new URL('/', apiUrl)
  site.hostname = site.hostname.replace(/^api\./, '')
  return site
}

/** Reads a key, or a link to a page of the site. */
export function parseReference(text: string, site: URL, home?: string): (Place & { eventId?: string }) | undefined {
  if (!URL.canParse(text)) return parseKey(text, home)
  const url = new URL(text)
  const [, repository, number] = PAGE.exec(url.pathname) ?? []
  if (url.host !== site.host || !repository) return undefined
  const [eventId] = ANCHORS.flatMap(([pattern, idOf]) => pattern.exec(url.hash)?.slice(1).map(idOf) ?? [])
  return { repository, number: Number(number), eventId }
}
