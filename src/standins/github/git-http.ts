import { execa } from 'execa'
import type { Accounts } from './accounts.ts'
import { serveBatch, serveStorage } from './git-lfs.ts'
import { GIT_ENVIRONMENT } from './git.ts'
import type { World } from './world.ts'

const GIT_PATH = /^\/([^/]+\/[^/]+)\.git(\/.*)$/

/** Serves clones and pushes through `git http-backend`, and LFS files, to holders of a token. */
export async function serveGit(world: World, accounts: Accounts, request: Request): Promise<Response> {
  const url = new URL(request.url)
  const [, name = '', path = ''] = GIT_PATH.exec(url.pathname) ?? []
  const repository = world.findRepository(name)
  if (!repository) return (await serveStorage(world, request)) ?? new Response('Repository not found.', { status: 404 })

  const basic = Buffer.from(request.headers.get('authorization')?.split(' ')[1] ?? '', 'base64').toString()
  const credential = accounts.credential(basic.slice(basic.indexOf(':') + 1))
  if (!credential) {
    return new Response('Invalid username or token.', { status: 401, headers: { 'www-authenticate': 'Basic' } })
  }
  const mayPush = accounts.permits(credential, 'contents', 'write') && repository.takesPushFrom(credential.user)
  if (path === '/info/lfs/objects/batch') return serveBatch(repository, request, mayPush)
  const pushing = request.url.endsWith('git-receive-pack')
  if (pushing && !mayPush) {
    return new Response(`Permission to ${name} denied to ${credential.user.login}.`, { status: 403 })
  }

  const { stdout } = await execa('git', ['http-backend'], {
    input: new Uint8Array(await request.arrayBuffer()),
    encoding: 'buffer',
    stripFinalNewline: false,
    extendEnv: false,
    reject: false,
    env: {
      ...GIT_ENVIRONMENT,
      GIT_PROJECT_ROOT: repository.git.folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers.get('git-protocol') ?? '',
      PATH_INFO: path,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      REMOTE_USER: credential.user.login,
      CONTENT_TYPE: request.headers.get('content-type') ?? '',
      HTTP_CONTENT_ENCODING: request.headers.get('content-encoding') ?? '',
    },
  })
  if (pushing && request.method === 'POST') repository.branchesChanged(credential.user)
  return fromCgi(Buffer.from(stdout))
}

function fromCgi(output: Buffer): Response {
  const end = output.indexOf('\r\n\r\n')
  const lines = output.toString('latin1', 0, end).matchAll(/^([\w-]+): (.*)$/gm)
  const headers = new Headers([...lines].map(([, name = '', value = '']): [string, string] => [name, value]))
  return new Response(output.subarray(end + 4), { status: Number.parseInt(headers.get('status') ?? '200'), headers })
}
