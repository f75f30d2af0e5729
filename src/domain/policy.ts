import { digest } from './ids.ts'
import type { Actor, Json } from './trigger.ts'

export interface Rule {
  id: string
  name: string
  instruction: string
  enabled: boolean
  /** Work inferred from a stranger's text under this rule may be published without approval. */
  unattended: boolean
}

/** Someone on an allowed list. */
export interface Member {
  id: string
  name: string
  /** Absent: everywhere that the Source listens. */
  places?: string[]
}

export interface AdmissionRow {
  listedUnaddressed: 'inferred' | 'ignore'
  unlistedAddressed: 'ignore' | 'inferred' | 'explicit'
  unlistedUnaddressed: 'ignore' | 'inferred'
  automatic: 'inferred' | 'ignore'
}

export interface SourcePolicy {
  /** Those named in the configuration and those synced. */
  allowed: Member[]
  sync: Json
  bots: Member[]
  /** By receiving scope. The row `*` fills in for every scope. */
  admission: Record<string, Partial<AdmissionRow>>
}

export interface Policy {
  mode: 'off' | 'observe' | 'auto'
  rules: Rule[]
  sources: Record<string, SourcePolicy>
}

/** In force until a Policy is adopted: it admits nobody. */
export const EMPTY_POLICY: Policy = { mode: 'off', rules: [], sources: {} }

const DEFAULT_ROW: AdmissionRow = {
  listedUnaddressed: 'inferred',
  unlistedAddressed: 'ignore',
  unlistedUnaddressed: 'ignore',
  automatic: 'inferred',
}

export function admissionRow(policy: Policy, source: string, scope: string): AdmissionRow {
  const table = policy.sources[source]?.admission
  return { ...DEFAULT_ROW, ...table?.['*'], ...table?.[scope] }
}

export function enabledRules(policy: Policy): Rule[] {
  return policy.rules.filter((rule) => rule.enabled)
}

/** A synced list may hold thousands, and is consulted for every Trigger. */
const indexes = new WeakMap<Member[], Map<string, Member[]>>()

export function isListed(policy: Policy, source: string, actor: Actor, place: string | undefined): boolean {
  const part = policy.sources[source]
  if (!part || actor.type === 'none') return false
  const members = actor.type === 'bot' ? part.bots : part.allowed
  let index = indexes.get(members)
  if (!index) indexes.set(members, (index = Map.groupBy(members, (member) => member.id)))
  return (index.get(actor.id) ?? []).some(({ places }) => !places || (place !== undefined && places.includes(place)))
}

/** Order means nothing in a Policy, so a list synced in another order is the same version. */
export function policyVersion(policy: Policy): string {
  return digest(canonical(policy)).slice(0, 12)
}

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).sort().join()}]`
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  const entries = Object.entries(value).filter(([, item]) => item !== undefined)
  const members = entries.map(([key, item]) => `${JSON.stringify(key)}:${canonical(item)}`)
  return `{${members.sort().join()}}`
}
