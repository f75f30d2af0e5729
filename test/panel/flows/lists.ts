import { describe, expect, onTestFinished, test } from 'vitest'
import { say } from '../../../src/standins/model/script.ts'
import { startModel } from '../../../src/standins/model/server.ts'
import { WriteRejected } from '../../../src/sources/contract.ts'
import { appendTranscript } from '../../../src/store/queries/transcripts.ts'
import { assessing } from '../../orchestrator/scripted.ts'
import { INBOX, startInbox, textOf, visit } from '../visit.ts'

describe('lists', () => {
  test('a flood arrives live in a few requests, and is shown a page at a time', async () => {
    const service = await startInbox()
    const page = await visit(service, '/tickets?stage=queued')
    await expect.poll(textOf(page.getByRole('main'))).toContain('No Tickets here')
    const reads: number[] = []
    page.on('request', (request) => request.url().includes('/api/tickets?') && reads.push(performance.now()))

    for (let number = 1; number <= 120; number++) await service.send(`Chore ${number}.`)
    const rows = page.locator('.row')
    await expect.poll(textOf(rows.first())).toContain('Chore 120.')
    expect(await rows.count()).toBe(50)
    // A busy machine only stretches the time, which allows more.
    expect(reads.length).toBeLessThanOrEqual(2 + (performance.now() - reads[0]) / 500)

    await page.getByRole('link', { name: 'Older' }).click()
    await expect.poll(textOf(rows.first())).toContain('Chore 70.')
    await page.reload()
    await expect.poll(textOf(rows.first())).toContain('Chore 70.')
    await page.goBack()
    await expect.poll(textOf(rows.first())).toContain('Chore 120.')
  })

  test('a failed write is sent again, or dismissed, on its row', async () => {
    const service = await startInbox()
    const source = service.sources.require('local')
    source.write = () => Promise.reject(new WriteRejected('It is locked'))
    for (const text of ['Wanted', 'Stale'])
      await service.context.engine.announce({ threadId: 'local:ops', address: {} }, text, text)
    const page = await visit(service)
    const [wanted, stale] = ['Wanted', 'Stale'].map((hasText) => page.locator('.row', { hasText }))
    await stale.getByRole('button', { name: 'Dismiss' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Dismiss' }).click()
    await stale.waitFor({ state: 'detached' })
    source.write = async () => ({})
    await wanted.getByRole('button', { name: 'Send again' }).click()
    await wanted.waitFor({ state: 'detached' })
    const writes = async () => (await service.get('/api/threads/local:ops/writes')).items
    await expect.poll(writes).toMatchObject([{ state: 'sent', content: { text: 'Wanted' } }])
  })

  test("the service's own sentences are read in Chinese", async () => {
    const service = await startInbox()
    await service.send('修复登录页面', { by: 'stranger' })
    await service.send('修复错别字', { thread: 'typo' })
    await service.send('停止', { thread: 'typo' })
    const page = await visit(service, '/decisions', { locale: 'zh-CN' })
    await expect
      .poll(textOf(page.locator('.decision-row p')))
      .toBe('停止命令。\n明确的请求，且只可能是新工作。\n未准入：列表外的人提及了智能体。')
    await page.locator('a.id').first().click()
    await expect.poll(textOf(page.locator('.timeline'))).toContain('授权已撤回 停止命令。')
  })

  test('search finds words, Chinese, an id and a pasted link', async () => {
    const service = await startInbox()
    await service.send('Speed up the 100% slow importer')
    await service.send('修复登录页面的错别字')
    await expect.poll(async () => (await service.get('/api/tickets')).items).toHaveLength(2)
    const [chinese, english] = (await service.get('/api/tickets')).items
    const page = await visit(service)
    await page.keyboard.press('/')
    const cases = [
      ['100% importer', english],
      ['登录', chinese],
      [english.id, english],
      [`${service.url}/tickets/${chinese.id}`, chinese],
    ]
    for (const [words, { title }] of cases) {
      await page.getByRole('searchbox').fill(words)
      await expect.poll(textOf(page.locator('.row-link'))).toBe(title)
      expect(new URL(page.url()).searchParams.get('q')).toBe(words)
    }
    await page.getByRole('searchbox').fill('nonesuch')
    await expect.poll(textOf(page.getByRole('main'))).toContain('Nothing found')
    await page.goto('/tickets/t-nonesuch')
    await expect.poll(textOf(page.getByRole('main'))).toContain('Nothing here')
  })

  test('someone refused is copied onto the list, evaluated again, and their Subscription dropped', async () => {
    const service = await startInbox()
    await service.send('Please add a sitemap', { by: 'ou_7f3a', thread: 'site/50%25 #1?' })
    const page = await visit(service, '/sources', { permissions: ['clipboard-read', 'clipboard-write'] })
    await page.getByRole('button', { name: 'Copy ou_7f3a' }).click()
    await expect.poll(textOf(page.getByRole('status'))).toContain('Copied')
    const allowed = [await page.evaluate('navigator.clipboard.readText()')]

    await page.getByRole('link', { name: 'ou_7f3a' }).click()
    await page.getByRole('link', { name: 'local:site/50%25 #1?' }).click()
    await expect.poll(textOf(page.getByRole('main'))).toMatch(/Activity[^]*Ignore[^]*Not admitted/)
    await service.reconfigure({ ...INBOX, policy: { sources: { local: { allowed } } } })
    await page.getByRole('button', { name: 'Evaluate again' }).click()

    await page.getByRole('button', { name: 'Drop Subscriptions' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Drop Subscriptions' }).click()
    await expect.poll(textOf(page.getByRole('main'))).not.toContain('Started here')
    const [{ id }] = (await service.get('/api/tickets')).items
    expect(await service.get(`/api/tickets/${id}`)).toMatchObject({ state: 'open', subscriptions: [] })
  })

  test('a Source shows what it filtered, and why', async () => {
    const service = await startInbox()
    const filtered = { id: 'tr-1', source: 'local', eventId: 'om_1', reason: 'The chat is not in `chats`' }
    const page = await visit(service, '/sources/local')
    await expect.poll(textOf(page.getByRole('main'))).toContain('Nothing was filtered')
    await service.context.engine.receive('local', [{ filtered }])
    await page.getByRole('link', { name: 'The chat is not in chats' }).click()
    await expect.poll(textOf(page.getByRole('main'))).toMatch(/^Threads[^]*Filtered[^]*om_1/)
  })

  test('a long timeline and transcript open at their end, and go back to their start', async () => {
    const service = await startInbox()
    await service.send('The very first request')
    await expect.poll(async () => (await service.get('/api/tickets')).items).toHaveLength(1)
    const [{ id }] = (await service.get('/api/tickets')).items
    const numbered = (count: number) => Array.from({ length: count }, (_, index) => `Line ${index}.`)
    for (const text of numbered(110)) await service.post(`/api/tickets/${id}/inputs`, { text })
    const entries = numbered(390).map((text) => ({ at: Date.now(), kind: 'thought' as const, text }))
    await service.context.store.transact(({ db }) => appendTranscript(db, id, entries, Infinity))

    const page = await visit(service, `/tickets/${id}`)
    const earlier = page.getByRole('button', { name: 'Show earlier' })
    const timeline = textOf(page.locator('.timeline'))
    await expect.poll(timeline).toContain('Line 109.')
    expect(await timeline()).not.toContain('very first')
    await earlier.click()
    await expect.poll(timeline).toContain('very first')

    await page.getByRole('link', { name: 'Transcript' }).click()
    const lines = () => page.locator('[role=log] pre').allTextContents()
    await expect.poll(lines).toEqual(numbered(390).slice(-200))
    await earlier.click()
    await expect.poll(lines).toEqual(numbered(390))
    expect(await earlier.count()).toBe(0)
  })

  test('an Eval that failed for good needs a person, and is run again from its row', async () => {
    const model = await startModel(() => say('Not an answer.'))
    onTestFinished(() => model.close())
    const policy = { ...INBOX.policy, rules: [{ id: 'typos', instruction: 'Fix typos.' }] }
    const service = await startInbox({ policy, model: { baseUrl: model.url, apiKeyEnv: null } })
    await service.send('A passing remark', { addressed: false })
    const page = await visit(service)
    await expect.poll(textOf(page.locator('.need'))).toMatch(/A passing remark\s+Eval failed/)
    model.script = assessing()
    await page.getByRole('button', { name: 'Evaluate again' }).click()
    await page.locator('.need').waitFor({ state: 'detached' })
    await expect.poll(async () => (await service.get('/api/decisions')).items[0].kind).toBe('ignore')
  })
})
