import axe from 'axe-core'
import type { Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startExample } from '../example.ts'
import { textOf, visit } from '../visit.ts'

/** What axe finds wrong with the view, and whether it is wider than the window. */
async function flawsOf(page: Page): Promise<string[]> {
  await page.locator('.page').waitFor()
  await page.locator('[aria-busy]').first().waitFor({ state: 'detached' })
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })")
  const tooWide = await page.locator('main').evaluate((main) => main.scrollWidth > main.clientWidth)
  const flaws = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`),
  )
  return [...flaws, ...(tooWide ? ['It scrolls sideways'] : [])].map((flaw) => `${page.url()}: ${flaw}`)
}

// Each test that changes something has a Ticket of its own.
describe('a day of real work', () => {
  let day: Awaited<ReturnType<typeof startExample>>
  beforeAll(async () => void (day = await startExample('en')))
  afterAll(() => day?.stop())

  const rowOf = (page: Page, name: string) => page.locator('.need', { hasText: day.words[name][0] })
  const ticket = (name: string) => day.get(`/api/tickets/${day.tickets[name]}`)

  test.each([
    ['light, in English', { colorScheme: 'light' }],
    ['dark, in Chinese, on a phone', { colorScheme: 'dark', locale: 'zh-CN', viewport: { width: 375, height: 720 } }],
  ] as const)('every view is accessible and fits: %s', async (_, options) => {
    const { merged, held, question } = day.tickets
    const { threadId, triggerId, decisionIds, mandate } = await ticket('held')
    const paths =
      `/ /tickets /tickets/${merged} /tickets/${merged}/transcript /tickets/${held}/diff /tickets/${question}
      /threads /threads/${encodeURIComponent(threadId)} /triggers/${triggerId} /decisions /decisions/${decisionIds[0]}
      /sources /sources/github /search?q=typo /settings/history/${mandate.policyVersion} /settings/sources
      /settings/prompts /settings`.split(/\s+/)
    const page = await visit(day, '/', options)
    await page.evaluate(axe.source)
    const flaws: string[] = []
    for (const path of paths) {
      await page.evaluate(`history.pushState(null, '', '${path}')`)
      flaws.push(...(await flawsOf(page)))
    }
    await page.locator('summary').first().click()
    await page.getByRole('radio').first().check()
    flaws.push(...(await flawsOf(page)))
    for (const key of ['c', '?']) {
      await page.getByRole('main').press(key)
      await page.getByRole('dialog').waitFor()
      flaws.push(...(await flawsOf(page)))
      await page.keyboard.press('Escape')
    }
    expect(flaws).toEqual([])
  })

  test('a pasted link leads to the Ticket, whose timeline runs from the request to the merge', async () => {
    const pull = day.repository.pullRequests.find(({ merged }) => merged)
    const page = await visit(day, `/search?q=${encodeURIComponent(pull.url)}`)
    await page.locator(`a[href="/tickets/${day.tickets.merged}"]`).click()
    await expect
      .poll(textOf(page.locator('.timeline')))
      .toMatch(
        /alice\s+started this Ticket[^]*Pushed[^]*Pull request[^]*Fixed, with a test[^]*tabs\?[^]*one hyphen[^]*Merged/,
      )
    await expect
      .poll(textOf(page.getByRole('complementary')))
      .toMatch(/Started here[^]*Assignments\s+Ended[^]*Tokens out\s+[1-9]/)
  })

  test('the would-accept view shows what observing held back, with its rule verdicts', async () => {
    const page = await visit(day, '/decisions')
    await page.getByRole('link', { name: 'Would accept' }).click()
    await expect.poll(textOf(page.locator('.row-link'))).toBe(day.words.observed[0])
    await expect.poll(textOf(page.locator('.verdict'))).toContain(`typos ${day.words.matches}`)
  })

  test('a question is answered, and blocked work retried and stopped, on their rows', async () => {
    const page = await visit(day)
    await rowOf(page, 'question').getByRole('button', { name: 'Answer' }).click()
    await page.keyboard.type('Redirect permanently')
    await page.getByRole('button', { name: 'Send' }).click()
    await rowOf(page, 'blocked').getByRole('button', { name: 'Retry' }).click()
    await expect.poll(() => ticket('question')).toMatchObject({ outcome: 'completed' })
    await expect.poll(() => ticket('blocked')).toMatchObject({ needs: 'blocked', turns: 2 })

    await rowOf(page, 'review').getByRole('button', { name: 'Stop' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Stop' }).click()
    await rowOf(page, 'review').waitFor({ state: 'detached' })
    expect((await ticket('review')).outcome).toBe('stopped')
  })

  test('held work is read as a diff, approved, and only then published', async () => {
    const page = await visit(day)
    await rowOf(page, 'held').getByRole('link').click()
    await expect
      .poll(textOf(page.locator('.diff', { hasText: 'CHANGELOG.md' }).locator('.added')))
      .toContain(day.words.held[0])
    expect((await ticket('held')).pullRequests).toEqual([])
    await page.getByRole('button', { name: 'Approve' }).click()
    await expect.poll(() => ticket('held')).toMatchObject({ pullRequests: [{ state: 'open' }] })
  })

  test('the transcript grows as the worker works', async () => {
    const page = await visit(day, `/tickets/${day.tickets.working}/transcript`)
    const log = page.getByRole('log')
    await expect.poll(textOf(log)).toMatch(/JSON export is wired[^]*git log[^]*Working/)
    day.finishWorking()
    await log.getByText('echo "released').first().click()
    await expect.poll(textOf(log)).toContain('released 42')
    expect(await log.getByText(day.words.working[2]).count()).toBe(1)
  })
})
