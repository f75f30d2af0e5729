import { visibleCharacters } from '../domain/text.ts'

/** A long text keeps its start and its end, where a request that follows a pasted log is found. */
export function clip(text: string, longest: number): string {
  if (text.length <= longest) return visibleCharacters(text)
  const tail = Math.floor(longest / 4)
  const gap = ` [… ${text.length - longest} characters left out …] `
  return visibleCharacters(text.slice(0, longest - tail) + gap + text.slice(-tail))
}

const LONGEST_EXCERPT = 160

/** One line, for a person to recognize a text by. */
export function excerpt(text: string): string {
  const line = visibleCharacters(text.slice(0, LONGEST_EXCERPT)).replace(/\s+/g, ' ').trim()
  return text.length > LONGEST_EXCERPT ? `${line}…` : line
}
