import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { stringify } from 'yaml'
import { startService } from '../../src/app.ts'

/** A folder that goes when the test ends, after whatever the test started later has stopped. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'superagent-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}

/** Writes a configuration that keeps its state beside it, takes a free port and boots no spare worker. */
export function writeConfig(folder: string, settings): string {
  const file = join(folder, 'superagent.yaml')
  const executor = { spare: false, ...settings.executor }
  writeFileSync(file, stringify({ stateDir: 'state', server: { port: 0 }, ...settings, executor }))
  return file
}

/** A client of the HTTP API. `get` and `post` throw on an error answer; `request` gives the response as it is. */
export function apiClient({ url, token }) {
  const request = (method: string, path: string, body?: unknown) =>
    fetch(new URL(path, url), {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      ...(body === undefined ? {} : { body: JSON.stringify(body) }),
    })
  const json = async (method: string, path: string, body?: unknown) => {
    const response = await request(method, path, body)
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`)
    return JSON.parse(await response.text())
  }
  return {
    request,
    get: (path: string) => json('GET', path),
    post: (path: string, body: unknown = {}) => json('POST', path, body),
  }
}

/**
 * The whole service in this process, until the test ends. To restart it, `stop` it and start another with the same
 * `folder`. With no `model` setting, the model's address is one where nothing listens.
 */
export async function startTestService(settings, { env = {}, folder = scratchFolder() } = {}) {
  const withModel = (each) => ({ model: { baseUrl: 'http://127.0.0.1:9' }, ...each })
  const configFile = writeConfig(folder, withModel(settings))
  const service = await startService({ configFile, env, logLevel: process.env.SUPERAGENT_LOG ?? 'silent' })
  onTestFinished(() => service.stop())
  return {
    ...service,
    ...apiClient(service),
    folder,
    configFile,
    async reconfigure(changed) {
      writeConfig(folder, withModel(changed))
      await service.context.configFile.reload()
    },
  }
}
