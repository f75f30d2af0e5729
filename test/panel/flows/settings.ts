import { appendFileSync, readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { startModel } from '../../../src/standins/model/server.ts'
import { assessing } from '../../orchestrator/scripted.ts'
import { INBOX, startInbox, textOf, visit } from '../visit.ts'

const inFile = (service) => parse(readFileSync(service.configFile, 'utf8'))
const press = (page, name: string) => page.getByRole('button', { name, exact: true }).click()

describe('settings', () => {
  test('a Policy is replayed, saved with the comments of its file kept, and found in the history', async () => {
    const model = await startModel(
      assessing(() => ({ action: 'accept', title: 'Fix', scope: 'It', matches: ['typos'] })),
    )
    onTestFinished(() => model.close())
    const service = await startInbox({ model: { baseUrl: model.url, apiKeyEnv: null } })
    appendFileSync(service.configFile, '# Ask Alice before changing this.\n')
    await service.context.configFile.reload()
    await service.send('Please add a sitemap', { by: 'dana' })
    await service.send('There is a typo in the footer', { by: 'erin', addressed: false })
    const page = await visit(service, '/settings')

    await page.getByLabel('Allowed people').fill('operator\n\n dana \n')
    await page.getByText('Admission table').click()
    await page.getByLabel('Everywhere: Unlisted, no mention').selectOption('inferred')
    await press(page, 'Add a rule')
    await page.getByLabel('Id', { exact: true }).fill('typos')
    await press(page, 'Save')
    await expect.poll(textOf(page.getByRole('alert'))).toContain('instruction')
    await page.getByLabel('Instruction').fill('Fix a reported typo.')

    await press(page, 'Replay')
    const replay = page.getByRole('dialog')
    await expect.poll(textOf(replay)).toMatch(/1 of 2 Decisions would differ[^]*sitemap[^]*Ignore\s+Accept/)
    expect(model.requests).toEqual([])
    await press(page, 'Ask the model')
    await expect.poll(textOf(replay)).toMatch(/2 of 2 Decisions would differ[^]*footer[^]*Ignore\s+Would accept/)
    expect(inFile(service).policy).toEqual(INBOX.policy)

    await page.keyboard.press('Escape')
    await press(page, 'Save')
    await expect.poll(textOf(page.getByRole('status'))).toContain('Saved')
    expect(inFile(service).policy).toMatchObject({
      rules: [{ id: 'typos', instruction: 'Fix a reported typo.' }],
      sources: { local: { allowed: ['operator', 'dana'], admission: { '*': { unlistedUnaddressed: 'inferred' } } } },
    })
    expect(readFileSync(service.configFile, 'utf8')).toContain('# Ask Alice before changing this.')

    await page.getByRole('link', { name: 'Policy history' }).click()
    await page.locator('.row-link').nth(1).click()
    await expect.poll(textOf(page.locator('ins'))).toMatch(/Fix a reported typo[^]*dana/)
  })

  test('a stale save is refused, and the draft outlives that and a reload', async () => {
    const service = await startInbox()
    const page = await visit(service, '/settings')
    await page.getByLabel('Allowed people').fill('operator\ndana')
    await service.reconfigure({ ...INBOX, policy: { ...INBOX.policy, mode: 'off' } })
    await page.reload()

    await press(page, 'Save')
    await expect.poll(textOf(page.getByRole('alert'))).toMatch(/Not saved[^]*mode\s+observe\s+off/)
    expect(inFile(service).policy).toEqual({ ...INBOX.policy, mode: 'off' })
    expect(await page.getByLabel('Allowed people').inputValue()).toBe('operator\ndana')
    await press(page, 'Save mine anyway')
    await expect.poll(() => inFile(service).policy.sources.local.allowed).toEqual(['operator', 'dana'])
  })

  test('prompt text is previewed and saved, though a Source was changed meanwhile', async () => {
    const nightly = { kind: 'schedule', cron: '0 3 1 1 *', instruction: 'Update the dependencies.' }
    const service = await startInbox({ sources: { ...INBOX.sources, nightly } })
    const page = await visit(service, '/settings/prompts')
    await page.getByLabel('Communication').fill('Answer in haiku.')
    await press(page, 'Preview')
    await expect.poll(textOf(page.getByRole('dialog'))).toContain('Answer in haiku.')
    await page.keyboard.press('Escape')

    const tabs = page.getByRole('navigation', { name: 'Views' })
    await tabs.getByRole('link', { name: 'Sources' }).click()
    await page.getByLabel('cron').fill('0 4 1 1 *')
    await page.getByRole('group', { name: 'local' }).getByLabel('Enabled').uncheck()
    await press(page, 'Save')
    await expect.poll(textOf(page.getByRole('status'))).toContain('Saved')
    expect(inFile(service).sources).toEqual({
      local: { kind: 'inbox', enabled: false },
      nightly: { ...nightly, cron: '0 4 1 1 *' },
    })

    await tabs.getByRole('link', { name: 'Prompt text' }).click()
    await press(page, 'Save')
    await expect.poll(() => inFile(service).prompts).toEqual({ communication: 'Answer in haiku.' })
  })
})
