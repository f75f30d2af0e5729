import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path'
import type { Config } from '../../config/schema.ts'
import { expandHome } from '../../support/home.ts'
import { findMirrors, type Mirrors, SYSTEM_NPMRC, SYSTEM_PIP_CONF } from './mirrors.ts'
import { LOCALHOST } from './network.ts'
import { findToolchains } from './toolchains.ts'

export const IS_LINUX = process.platform === 'linux'

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/nix', '/home/linuxbrew']
/** Anyone may read these, yet people put secrets in them. */
const SYSTEM_SECRETS = ['/etc/environment', '/etc/systemd', '/etc/default', ...SYSTEM_NPMRC, ...SYSTEM_PIP_CONF]
const PASSED_VARIABLES = ['LANG', 'LC_ALL', 'TZ', 'USER', 'LOGNAME', 'JAVA_HOME', 'GOROOT']
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy']
const CA_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE']

/** What every job is given of this machine. */
export interface Machine {
  /** The nearest entry above a path, in either list, decides. */
  shown: string[]
  hidden: string[]
  env: Record<string, string>
  /** How the host reaches the outside. It may hold the proxy's password. */
  outboundEnv: Record<string, string>
  mirrors: Mirrors
}

const isWithin = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`)
const real = (paths: string[]) => paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))

function pick(env: NodeJS.ProcessEnv, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])))
}

/** A worker has the service's user, who may be root, so what is closed to others is closed to it by name. */
function closedToOthers(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isSymbolicLink()) return []
    const { mode } = statSync(path)
    if (entry.isDirectory()) return (mode & 0o005) === 0o005 ? closedToOthers(path) : [path]
    return mode & 0o004 ? [] : [path]
  })
}

export function surveyMachine(config: Config, hostEnv: NodeJS.ProcessEnv): Machine {
  const home = hostEnv.HOME ?? homedir()
  const toolchains = findToolchains(home, hostEnv)
  const mirrors = findMirrors(home, hostEnv, config.executor.registries)
  const configFolder = dirname(config.file)
  const readable = config.executor.readable.map((path) => resolve(configFolder, expandHome(path, home)))
  const shown = real([...SYSTEM_FOLDERS, ...toolchains.folders, ...readable])
  const system = IS_LINUX ? ['/', ...closedToOthers('/etc')] : ['/Users', '/Volumes', '/tmp', tmpdir()]
  const ours = [home, config.stateDir, configFolder, config.file, join(configFolder, '.env')]
  const hidden = real([...system, ...SYSTEM_SECRETS, ...toolchains.credentials, ...ours])
  const path = real((hostEnv.PATH ?? '').split(delimiter).filter(isAbsolute))
  const visiblePath = path.filter((entry) => shown.some((folder) => isWithin(entry, folder)))
  const direct = [LOCALHOST, hostEnv.NO_PROXY ?? hostEnv.no_proxy].filter(Boolean).join(',')
  return {
    shown,
    hidden: hidden.filter((each) => !shown.includes(each)),
    env: {
      LANG: 'C.UTF-8',
      ...pick(hostEnv, PASSED_VARIABLES),
      ...toolchains.env,
      ...mirrors.env,
      PATH: [...new Set([...(config.executor.sandbox === 'on' ? visiblePath : path), dirname(process.execPath)])].join(
        delimiter,
      ),
      GIT_TERMINAL_PROMPT: '0',
      NODE_USE_ENV_PROXY: '1',
      // As root, tar would try to give files to users that the sandbox does not have.
      TAR_OPTIONS: '--no-same-owner',
      npm_config_update_notifier: 'false',
    },
    outboundEnv: { ...pick(hostEnv, [...PROXY_VARIABLES, ...CA_VARIABLES]), NO_PROXY: direct, no_proxy: direct },
    mirrors,
  }
}
