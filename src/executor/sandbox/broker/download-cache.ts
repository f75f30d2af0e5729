import { createHash, randomUUID } from 'node:crypto'
import { type FileHandle, mkdir, open, readdir, rename, rm, stat, utimes } from 'node:fs/promises'
import { join } from 'node:path'

const PARTIAL = '.partial'

/** Downloads by their address, within a size. The one unused for longest goes first. */
export class DownloadCache {
  readonly #folder: string
  readonly #maxBytes: number
  /** In order of use. */
  readonly #sizes = new Map<string, number>()
  #bytes = 0

  private constructor(folder: string, maxBytes: number) {
    this.#folder = folder
    this.#maxBytes = maxBytes
  }

  static async open(folder: string, maxBytes: number): Promise<DownloadCache> {
    await mkdir(folder, { recursive: true })
    const cache = new DownloadCache(folder, maxBytes)
    const paths = (await readdir(folder)).map((name) => join(folder, name))
    const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path).catch(() => {}) })))
    for (const { path, stats } of files.toSorted((a, b) => (a.stats?.mtimeMs ?? 0) - (b.stats?.mtimeMs ?? 0))) {
      if (path.endsWith(PARTIAL)) await rm(path, { force: true })
      else if (stats) await cache.#note(path, stats.size)
    }
    return cache
  }

  async find(url: string): Promise<FileHandle | undefined> {
    const path = this.#pathOf(url)
    const size = this.#sizes.get(path)
    if (size === undefined) return undefined
    await this.#note(path, size)
    const now = new Date()
    return utimes(path, now, now).then(
      () => open(path),
      () => undefined,
    )
  }

  /** Passes a download on, and keeps it if it arrives whole. Trouble with the disk costs only the copy. */
  async *keep(url: string, body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const partial = join(this.#folder, randomUUID() + PARTIAL)
    const file = await open(partial, 'wx').catch(() => undefined)
    let intact = file !== undefined
    let size = 0
    try {
      for await (const chunk of body) {
        size += chunk.length
        intact &&= size <= this.#maxBytes && (await succeeds(file?.appendFile(chunk)))
        yield chunk
      }
      const path = this.#pathOf(url)
      if (intact && (await succeeds(file?.sync().then(() => rename(partial, path))))) await this.#note(path, size)
    } finally {
      await file?.close()
      await rm(partial, { force: true })
    }
  }

  #pathOf(url: string): string {
    return join(this.#folder, createHash('sha256').update(url).digest('hex'))
  }

  async #note(path: string, size: number): Promise<void> {
    this.#bytes += size - (this.#sizes.get(path) ?? 0)
    this.#sizes.delete(path)
    this.#sizes.set(path, size)
    for (const [oldest, freed] of this.#sizes) {
      if (this.#bytes <= this.#maxBytes) return
      this.#sizes.delete(oldest)
      this.#bytes -= freed
      await rm(oldest, { force: true })
    }
  }
}

async function succeeds(work: Promise<void> | undefined): Promise<boolean> {
  return (await Promise.allSettled([work]))[0].status === 'fulfilled'
}
