import { hash } from 'node:crypto'
import { z } from 'zod'
import type { Repository } from './repository.ts'
import type { World } from './world.ts'

const STORAGE_PATH = /^\/storage\/lfs\/(\d+)\/objects\/([0-9a-f]{64})$/
const batchRequest = z.object({
  operation: z.enum(['download', 'upload']),
  objects: z.array(z.object({ oid: z.string(), size: z.number() })),
})

const stored = new WeakMap<Repository, Map<string, Buffer>>()

/** A repository's LFS files by their ids. */
export function largeFilesOf(repository: Repository): Map<string, Buffer> {
  const files = stored.get(repository) ?? new Map<string, Buffer>()
  stored.set(repository, files)
  return files
}

const grantFor = (method: string, oid: string) => `RemoteAuth ${hash('sha256', method + oid)}`
const answer = (status: number, body: object) =>
  Response.json(body, { status, headers: { 'content-type': 'application/vnd.git-lfs+json' } })

/** The batch API, which says where each file is to be had or put. */
export async function serveBatch(repository: Repository, request: Request, mayPush: boolean): Promise<Response> {
  const { operation, objects } = batchRequest.parse(await request.json())
  if (operation === 'upload' && !mayPush) return answer(403, { message: 'You need push access to upload' })
  const files = largeFilesOf(repository)
  const describe = ({ oid, size }: { oid: string; size: number }) => {
    if (operation === 'upload' && files.has(oid)) return { oid, size }
    if (operation === 'download' && !files.has(oid))
      return { oid, size, error: { code: 404, message: 'Object does not exist on the server' } }
    const href = `${repository.world.url}/storage/lfs/${repository.id}/objects/${oid}`
    const header = { Authorization: grantFor(operation === 'upload' ? 'PUT' : 'GET', oid) }
    return { oid, size, actions: { [operation]: { href, header } } }
  }
  return answer(200, { objects: objects.map(describe) })
}

/** As on an Enterprise Server without subdomains: on the same host, and refusing a second credential. */
export async function serveStorage(world: World, request: Request): Promise<Response | undefined> {
  const [, id, oid = ''] = STORAGE_PATH.exec(new URL(request.url).pathname) ?? []
  const repository = world.repositories.find((each) => each.id === Number(id))
  if (!repository) return undefined
  if (request.headers.get('authorization') !== grantFor(request.method, oid)) return new Response(null, { status: 400 })
  const files = largeFilesOf(repository)
  if (request.method === 'GET') return new Response(files.get(oid), { status: files.has(oid) ? 200 : 404 })
  files.set(oid, Buffer.from(await request.arrayBuffer()))
  return new Response()
}
