import { randomInt } from 'node:crypto'

/** No vowels, and no letter that looks like a digit: ids are read aloud and typed. */
const ALPHABET = '23456789bcdfghjkmnpqrstvwxz'

export function randomText(length: number): string {
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join('')
}
