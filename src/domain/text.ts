/**
 * Characters that draw nothing, yet a model reads: controls, zero-width and direction marks, tags, and runs of
 * joiners or variation selectors. A single one of those last shapes an emoji or a script, and stays.
 */
const INVISIBLE = /[\p{Cc}--[\n\t]]|[\p{DI}--\p{Join_Control}--\ufe0e--\ufe0f]|(?:\p{Join_Control}|\ufe0e|\ufe0f){3,}/gv

/** What a reader would see of a text, on any platform. */
export function visibleCharacters(text: string): string {
  return text.toWellFormed().replace(/\r\n?/g, '\n').replace(INVISIBLE, '')
}
