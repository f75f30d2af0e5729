import { spawnSync } from 'node:child_process'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { shortTitle } from '../../src/domain/candidate.ts'
import { visibleCharacters } from '../../src/domain/text.ts'
import { branchName } from '../../src/domain/ticket.ts'

const anyText = fc.string({ unit: 'binary', maxLength: 300 })

describe("anyone's text", () => {
  it('makes a branch name that git accepts', async () => {
    const hostile = fc.constantFrom('--force', '../..', 'a.lock', '@{-1}', '$(id)', '修复解析器', '')
    const valid = (title) => {
      const name = branchName({ id: 't-1', title, pullRequests: [] })
      expect(name).toMatch(/^agent\/[a-z0-9][a-z0-9-]*$/)
      expect(spawnSync('git', ['check-ref-format', '--branch', name]).status).toBe(0)
    }
    await fc.assert(fc.property(fc.oneof(anyText, hostile), valid), { seed: 1, numRuns: 40 })
  })

  it('makes a title of one short, well-formed line', async () => {
    const fits = (text) => {
      const title = shortTitle(text)
      expect(title).toMatch(/^.{1,100}$/)
      expect(title.isWellFormed()).toBe(true)
    }
    await fc.assert(fc.property(anyText, fits), { seed: 1 })
  })

  it('keeps no hidden character, even one that only shows once another is removed', async () => {
    const pieces = fc.constantFrom('a', '\u200d', '\ufe0f', '\u200b', '\u202e', '\u{e0041}', '\0', '\r', '\n')
    const settled = (text) => {
      const visible = visibleCharacters(text)
      expect(visible).toMatch(/^(?:a|\n|\u200d|\ufe0f)*$/u)
      expect(visibleCharacters(visible)).toBe(visible)
    }
    await fc.assert(fc.property(fc.string({ unit: pieces, maxLength: 30 }), settled), { seed: 1, numRuns: 300 })
  })
})
