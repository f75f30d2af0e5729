import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { getCACertificates, type SecureContext, setDefaultCACertificates } from 'node:tls'
import { createMitmCA, generateCa } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js'
import { secureContextFor } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js'
import { CA_TRUST_VARS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js'
import { DAY_MS } from '../../../domain/usage.ts'
import { certificatesIn } from '../../../support/proxy.ts'

/** Lets the registry proxy answer under a registry's own name. Only workers trust it, and its key stays in memory. */
export interface Authority {
  contextFor(host: string): SecureContext
  /** The variables that make a worker's programs trust it, and the files that they name. */
  env: Record<string, string>
  files: string[]
}

export function createAuthority(folder: string, caFiles: string[]): Authority {
  const bundled = new Set(getCACertificates('bundled'))
  const machine = [...getCACertificates('system'), ...caFiles.flatMap(certificatesIn)].map((pem) => pem.trim())
  const bodyOf = (pem: string) => pem.replaceAll(/\s/g, '')
  const known = new Set([...bundled].map(bodyOf))
  const extra = [...new Set(machine)].filter((pem) => !known.has(bodyOf(pem)))
  setDefaultCACertificates([...bundled, ...extra])

  const { certPem, keyPem } = generateCa({ cn: 'dsh-superagent registry proxy' })
  const ca = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem })
  // The library keeps a host's certificate beyond its expiry.
  setInterval(() => {
    ca.leafCerts.clear()
    ca.secureContexts.clear()
  }, DAY_MS)

  const all = join(folder, 'all.pem')
  // Node parses its extra certificates at every start, so it gets only those that it lacks.
  const beyondNode = join(folder, 'extra.pem')
  writeFileSync(all, [certPem, ...extra, ...bundled].join('\n'))
  writeFileSync(beyondNode, [certPem, ...extra].join('\n'))
  return {
    contextFor: (host) => secureContextFor(ca, host),
    env: { ...Object.fromEntries(CA_TRUST_VARS.map((name) => [name, all])), NODE_EXTRA_CA_CERTS: beyondNode },
    files: [all, beyondNode],
  }
}
