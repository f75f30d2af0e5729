import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { closeServer, listenLocally } from '../../../src/support/local-server.ts'
import { startInbox, textOf, visit } from '../visit.ts'

test('hostile text runs no script, loads nothing and links only to http(s), even with no content policy', async () => {
  const heard: string[] = []
  const elsewhere = createServer((request, response) => (heard.push(request.url), response.end()))
  const url = `http://127.0.0.1:${await listenLocally(elsewhere)}`
  onTestFinished(() => closeServer(elsewhere))
  const tag = `<img src="${url}/tag" onerror="window.ran=1">`
  const text = [
    `${tag}<script>window.ran=1</script>`,
    `![pixel](${url}/image) [script](javascript:window.ran=1) [data](data:text/html,x) [ours](/api/pause) [bare](//127.0.0.1/x)`,
    `<iframe src="${url}/frame"></iframe><style>@import "${url}/style";</style> <JavaScript:window.ran=1> a@example.com`,
    `[fine](${url}/fine) and a note[^1]\n\n[^1]: below`,
  ].join('\n\n')

  const service = await startInbox()
  await service.send(text, { thread: tag })
  await service.send(text, { by: tag })
  await expect.poll(async () => (await service.get('/api/decisions')).items).toHaveLength(2)
  const [ticket] = (await service.get('/api/tickets')).items
  await service.post(`/api/tickets/${ticket.id}/inputs`, { text })
  for (const flood of ['>'.repeat(20_000), '['.repeat(50_000), '- '.repeat(9000), 'x'.repeat(90_000)]) {
    await service.post(`/api/tickets/${ticket.id}/inputs`, { text: flood })
  }

  const page = await visit(service, '/', { bypassCSP: true })
  const main = page.getByRole('main')
  const thread = `/threads/${encodeURIComponent(ticket.threadId)}`
  for (const path of ['/', '/threads', '/decisions', '/sources', thread, `/tickets/${ticket.id}`]) {
    await page.goto(path)
    await expect.poll(textOf(main)).toContain('<img src=')
    if (path.length > '/decisions'.length) await page.getByRole('link', { name: 'fine' }).first().waitFor()
    expect(await main.locator('script, iframe, style, img:not(.avatar)').count()).toBe(0)
    expect(await page.evaluate('window.ran')).toBeUndefined()
  }
  const showAll = page.getByRole('button', { name: 'Show all' })
  while (await showAll.count()) await showAll.first().click()
  await expect.poll(textOf(main)).toContain('x'.repeat(90_000))
  expect(await main.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)

  const links = await main.locator('.prose a').evaluateAll((all) => all.map((link) => link.getAttribute('href')))
  expect(new Set(links)).toEqual(new Set([`${url}/image`, `${url}/fine`]))
  expect(heard).toEqual([])
})
