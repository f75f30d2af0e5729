export const LOCALHOST = 'localhost,127.0.0.1,::1'

/** A job that keeps trying must fill neither the service's memory nor the Ticket's history. */
export const MOST_REFUSED_HOSTS = 20

const NPM = ['registry.npmjs.org', 'registry.yarnpkg.com']

/** Their downloads are cached, and they are read-only to a worker. */
export const CACHED_REGISTRIES = [...NPM, 'files.pythonhosted.org', 'static.crates.io']

const PUBLIC_REGISTRIES = [
  ...CACHED_REGISTRIES,
  'repo.yarnpkg.com',
  'nodejs.org',
  'jsr.io',
  'npm.jsr.io',
  'pypi.org',
  'index.crates.io',
  'static.rust-lang.org',
  'proxy.golang.org',
  'sum.golang.org',
  'rubygems.org',
  'index.rubygems.org',
  'repo.maven.apache.org',
  'repo1.maven.org',
  'plugins.gradle.org',
  'plugins-artifacts.gradle.org',
  'api.nuget.org',
  'repo.packagist.org',
  'repo.hex.pm',
  'pub.dev',
]

export function hostAndPort(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`
}

/** `registries` are the machine's mirrors and the private ones. */
export function allowedHosts(allow: string[] | undefined, registries: URL[]): string[] {
  const defaults = [...PUBLIC_REGISTRIES.map((host) => `${host}:443`), ...registries.map(hostAndPort)]
  return [...new Set((allow ?? ['defaults']).flatMap((entry) => (entry === 'defaults' ? defaults : [entry])))]
}

/**
 * On Linux a sandbox has a loopback interface of its own, which programs reach without the proxy. So each allowed
 * port of the host's loopback gets a relay on the same port inside, which goes through the proxy like all else.
 */
export function relayLines(hosts: string[]): string[] {
  const local = hosts.filter((host) => /^(localhost|127\.0\.0\.1):\d+$/.test(host))
  const byPort = new Map(local.map((host) => [Number(host.split(':')[1]), host]))
  return [
    'auth=${HTTP_PROXY#*//}; auth=${auth%@*}; printf -v auth %b "${auth//%/\\\\x}"',
    ...[...byPort].map(
      ([port, host]) =>
        `(socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=1024 ` +
        `"PROXY:127.0.0.1:${host},proxyport=\${HTTP_PROXY##*:},nodelay,proxyauth=$auth" </dev/null >/dev/null 2>&1 &)`,
    ),
    ...[...byPort.keys()].map(
      (port) => `until ((SECONDS > 10)) || { : <>/dev/tcp/127.0.0.1/${port}; } 2>/dev/null; do sleep 0.002; done`,
    ),
  ]
}
