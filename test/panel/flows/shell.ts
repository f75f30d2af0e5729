import { writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { startTestService } from '../../support/service.ts'
import { INBOX, openPage, startInbox, textOf, visit } from '../visit.ts'

describe('the shell', () => {
  test('the link signs in and leaves the address; signed out, only the right token gets in', async () => {
    const service = await startInbox()
    const page = await visit(service, '/settings')
    expect(page.url()).toBe(`${service.url}/settings`)

    await page.getByRole('button', { name: 'Sign out' }).click()
    await page.getByLabel('Token').fill('not-the-token')
    await page.keyboard.press('Enter')
    await expect.poll(textOf(page.getByRole('alert'))).toBe('That token is not right.')
    await page.getByLabel('Token').fill(` ${service.token} `)
    await page.keyboard.press('Enter')
    await expect.poll(textOf(page.locator('h1'))).toBe('Settings')

    const stranger = await openPage(service)
    await stranger.goto('/tickets')
    await expect.poll(textOf(stranger.locator('h1'))).toBe('Sign in to Superagent')
  })

  test('a first run says what is missing, and a problem shows with its fix until it is mended', async () => {
    const service = await startInbox()
    const page = await visit(service)
    const main = page.getByRole('main')
    await expect.poll(textOf(main)).toMatch(/Give the model's key[^]*DEEPSEEK_API_KEY/)

    writeFileSync(service.configFile, 'policy: { mode: sometimes }')
    await expect.poll(textOf(main)).toMatch(/Problems[^]*policy\.mode[^]*Fix: /)
    await service.reconfigure(INBOX)
    await expect.poll(textOf(main)).not.toContain('policy.mode')
  })

  test('language and theme follow the browser, then the choice, and the glossary is in both languages', async () => {
    const page = await visit(await startInbox(), '/', { locale: 'zh-CN', colorScheme: 'dark' })
    const backdrop = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
    await expect.poll(textOf(page.locator('h1'))).toBe('总览')
    const dark = await backdrop()
    await page.getByRole('button', { name: '浅色主题' }).click()
    await page.getByRole('button', { name: 'Switch to English' }).click()
    await expect.poll(textOf(page.getByRole('main'))).toContain('Last 24 hours')
    expect(await page.locator('body').innerText()).not.toMatch(/\p{Script=Han}/u)

    await page.reload()
    await page.getByRole('button', { name: 'Glossary' }).click()
    await expect
      .poll(textOf(page.getByRole('row', { name: /^Mandate/ })))
      .toMatch(/授权[^]*What an accept grants[^]*接单所授予/)
    expect(await backdrop()).not.toBe(dark)
  })

  test('work is asked for, found and stopped with the keyboard alone', async () => {
    const service = await startInbox()
    const page = await visit(service)
    const { keyboard } = page
    await keyboard.press('c')
    await page.getByLabel('Request').waitFor()
    await keyboard.type('Tidy the changelog')
    await keyboard.press('Escape')
    await keyboard.press('c')
    await keyboard.press('Control+Enter')
    await expect.poll(textOf(page.getByRole('main'))).toMatch(/Subscriptions[^]*Tidy the changelog[^]*Accept/)

    await keyboard.type('gt')
    await page.getByRole('heading', { name: 'Queued' }).waitFor()
    await keyboard.press('j')
    await keyboard.press('Enter')
    await expect
      .poll(textOf(page.getByRole('region', { name: 'Mandate' })))
      .toContain('operator asked for this on local')
    for (const key of ['Tab', 'Tab', 'Tab', 'Enter', 'Tab', 'Enter']) await keyboard.press(key)
    await expect.poll(() => service.get('/api/tickets')).toMatchObject({ items: [{ outcome: 'stopped' }] })
    await expect.poll(textOf(page.getByRole('region', { name: 'Mandate' }))).toContain('Withdrawn')
  })

  test('pausing shows on every page, until it is resumed', async () => {
    const service = await startInbox()
    const page = await visit(service, '/threads')
    await page.getByRole('button', { name: 'Pause' }).click()
    await expect.poll(textOf(page.getByRole('main'))).toContain('Paused.')
    expect((await service.get('/api/status')).paused).toBe(true)
    await page.getByRole('main').getByRole('button', { name: 'Resume' }).click()
    await expect.poll(textOf(page.getByRole('main'))).not.toContain('Paused.')
    expect((await service.get('/api/status')).paused).toBe(false)
  })

  test('a lost connection is shown, and after a restart the page catches up by itself', async () => {
    const first = await startInbox()
    const page = await visit(first, '/tickets')
    await expect.poll(textOf(page.getByRole('main'))).toContain('No Tickets yet')
    await first.stop()
    await expect.poll(textOf(page.getByRole('main'))).toContain('The connection is lost')

    const server = { port: Number(new URL(first.url).port) }
    const second = await startTestService({ ...INBOX, server }, { folder: first.folder })
    await second.post('/api/sources/local/events', { id: 1, thread: 1, actor: { id: 'operator' }, text: 'After it' })
    await expect.poll(textOf(page.getByRole('main'))).toContain('After it')
    await expect.poll(textOf(page.getByRole('main'))).not.toContain('The connection is lost')
  })
})
