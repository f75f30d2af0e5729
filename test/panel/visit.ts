import type { Browser, BrowserContextOptions, Locator } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { signInLink } from '../../src/api/service-file.ts'
import { startTestService } from '../support/service.ts'
import { launchBrowser } from './browser.ts'

let browser: Browser

export function useBrowser(): void {
  beforeAll(async () => void (browser = await launchBrowser()))
  afterAll(() => browser?.close())
}

/**
 * A page in a profile of its own. The test fails if it throws, breaks the content policy or asks for anything
 * outside the service.
 */
export async function openPage(service: { url: string }, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ baseURL: service.url, locale: 'en', reducedMotion: 'reduce', ...options })
  page.setDefaultTimeout(60_000)
  const faults: string[] = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('dialog', (dialog) => faults.push(`A script showed ${dialog.message()}`))
  page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()))
  page.on('request', (request) => request.url().startsWith(`${service.url}/`) || faults.push(request.url()))
  onTestFinished(async () => {
    await page.close()
    expect(faults).toEqual([])
  })
  return page
}

/** Signed in by the link, at that view. */
export async function visit(service: { url: string; token: string }, path = '/', options?: BrowserContextOptions) {
  const page = await openPage(service, options)
  await page.goto(path + new URL(signInLink(service.url, service.token)).hash)
  await page.getByRole('heading', { level: 1 }).waitFor()
  return page
}

/** For `expect.poll`: the text of all that match, a line each. */
export const textOf = (locator: Locator) => async () => (await locator.allInnerTexts()).join('\n')

export const INBOX = {
  sources: { local: { kind: 'inbox' } },
  policy: { sources: { local: { allowed: ['operator'] } } },
}

/** With no model key no worker starts, so Tickets stay queued. */
export async function startInbox(settings = {}, options = {}) {
  const service = await startTestService({ ...INBOX, ...settings }, options)
  let count = 0
  const send = (text: string, { by = 'operator', thread = `thread-${count}`, addressed = true } = {}) =>
    service.post('/api/sources/local/events', { id: `event-${count++}`, thread, actor: { id: by }, text, addressed })
  return { ...service, send }
}
