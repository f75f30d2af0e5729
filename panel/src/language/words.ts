import { preferences } from '../preferences.ts'
import { inChinese } from './sentences.ts'

/** English, then Chinese. A phrase with parameters is a function in both. */
export type Phrase<Form = string> = readonly [en: Form, zh: Form]

type Phrases = Record<string, Phrase | Phrase<(...values: never[]) => string>>

/**
 * A table of phrases that reads in the current language. The root renders again when that changes, so read a phrase
 * while rendering and keep none in a constant.
 */
export function words<const Table extends Phrases>(
  table: Table,
): { readonly [Key in keyof Table]: Table[Key][number] } {
  const readers = Object.entries(table).map(([key, [en, zh]]) => [
    key,
    { enumerable: true, get: () => (preferences.language === 'zh' ? zh : en) },
  ])
  return Object.defineProperties({}, Object.fromEntries(readers)) as never
}

/** Names for every member of a union, so that a new member fails the type check until it is translated. */
export function names<Member extends string>(table: Record<Member, Phrase>): Readonly<Record<Member, string>> {
  return words<Record<Member, Phrase>>(table)
}

/** Text that the service recorded. Its fixed sentences read in the current language, and anyone else's as they are. */
export const recorded = (text: string) => (preferences.language === 'zh' ? inChinese(text) : text)

export const plural = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
