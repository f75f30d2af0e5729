import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { folderOf } from '../../src/executor/directory/folder.ts'
import { parseCursor, showPage } from '../../src/executor/tools/pages.ts'
import { scratchFolder } from '../support/service.ts'

function reader() {
  const noted: string[] = []
  const noteRead = async (_id, _source, passages) => passages.map(({ actor }) => (noted.push(actor.name), false))
  const folder = folderOf(scratchFolder(), 't-1')
  const call = { host: { engine: { noteRead } }, directory: { folder } }
  const show = (page, cursor?: string) => showPage(call, 'local', page, { ...parseCursor(cursor), resource: 'it' })
  return { noted, folder, show }
}

const by = (name: string, text: string) => ({ actor: { type: 'person', id: name, name }, at: 1, text })
const cursorIn = (text: string) => /cursor "(.*)"/.exec(text)[1]

test("a long page comes in parts, each noted before it is shown, and then the Source's next page", async () => {
  const { noted, show } = reader()
  const page = { passages: [by('alice', '§'.repeat(40_000)), by('mallory', 'Late')], next: 'page/2' }

  const first = await show(page)
  expect(noted).toEqual(['alice'])
  const second = await show(page, cursorIn(first))
  expect([first, second].map((text) => text.split('§').length - 1)).toEqual([30_000, 10_000])
  expect(noted).toEqual(['alice', 'alice', 'mallory'])
  expect(parseCursor(cursorIn(second))).toEqual({ part: 0, cursor: 'page/2' })
})

test("an attachment lands outside git's view whatever its name, and a huge one is refused", async () => {
  const { folder, show } = reader()
  const attached = (data) => ({ passages: [], file: { name: '../../work/.git/config', mediaType: 'text/plain', data } })

  const path = /at (\S+)/.exec(await show(attached(Buffer.from('A log'))))[1]
  expect(dirname(path)).toBe(join(folder.provided, 'attachments'))
  expect(readFileSync(path, 'utf8')).toBe('A log')
  await expect(show(attached(Buffer.alloc(31 * 2 ** 20)))).rejects.toThrow('30 MB')
})
