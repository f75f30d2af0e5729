import { existsSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { getCACertificates } from 'node:tls'
import { certificatesIn } from '../../support/proxy.ts'
import { LOCALHOST } from '../sandbox/network.ts'

/** git takes one file of authorities, so it gets the extra ones together with all others. Workers can read it. */
function writeAuthorities(folder: string, extraFiles: string[]): string {
  const file = join(folder, 'authorities.pem')
  const extra = extraFiles.flatMap(certificatesIn)
  const all = new Set([...getCACertificates('system'), ...getCACertificates('bundled'), ...extra])
  writeFileSync(`${file}.new`, [...all].join('\n'))
  renameSync(`${file}.new`, file)
  return file
}

/** The variables that make git reach a server as the service does. Left to itself, it ignores some of the service's. */
export function routeTo(url: string, repository: string): NodeJS.ProcessEnv {
  const { env } = process
  const exempt = env.no_proxy || env.NO_PROXY
  const direct = exempt === '*' ? exempt : [exempt, LOCALHOST].filter(Boolean).join(',')
  const extra = [env.NODE_EXTRA_CA_CERTS ?? '', env.SSL_CERT_FILE ?? ''].filter((file) => existsSync(file))
  const needsExtra = /^https:/i.test(url) && extra.length > 0
  return {
    http_proxy: env.http_proxy || env.HTTP_PROXY,
    no_proxy: direct,
    NO_PROXY: direct,
    GIT_SSL_CAINFO: env.GIT_SSL_CAINFO ?? (needsExtra ? writeAuthorities(repository, extra) : undefined),
  }
}
