export interface BrokerSettings {
  /** Short-lived, for sockets and certificates. */
  folder: string
  cacheFolder: string
  cacheBytes: number
  /** Origins that the registry proxy answers for. */
  registries: string[]
  credentials: { url: string; token: string }[]
  caFiles: string[]
  allowUnixSockets: boolean
}

export interface Confinement {
  /** Unguessable: it is all that ties a connection to `hosts`. */
  id: string
  command: string
  writable: string[]
  shown: string[]
  hidden: string[]
  hosts: string[]
}

export type BrokerRequest =
  | { kind: 'start'; settings: BrokerSettings }
  | { kind: 'confine'; confinement: Confinement }
  | { kind: 'release'; id: string }

export type Numbered<T> = T & { serial: number }

export interface Confined {
  shellLine: string
  env: Record<string, string>
}

/** Sent unasked: the job `id` tried a host that is not among its `hosts`. */
export interface RefusedHost {
  id: string
  host: string
}

export type BrokerAnswer = { confined?: Confined; error?: string }
