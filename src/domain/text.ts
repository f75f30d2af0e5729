/** Characters that draw nothing, yet a model reads: controls, zero-width and direction marks, and tags. */
const INVISIBLE = /[\p{Cc}--[\n\t]]|[\p{DI}--\p{Join_Control}--\ufe0e--\ufe0f]/gv
/** One or two of these shape an emoji or a script. A run of them can only carry hidden data. */
const SHAPING_RUN = /(?:\p{Join_Control}|\ufe0e|\ufe0f){3,}/gv

/** What a reader would see of a text, on any platform. */
export function visibleCharacters(text: string): string {
  return text.toWellFormed().replace(/\r\n?/g, '\n').replace(INVISIBLE, '').replace(SHAPING_RUN, '')
}
