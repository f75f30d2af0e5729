/**
 * Characters that draw nothing, yet a model reads: controls, zero-width and direction marks, tags, and runs of
 * joiners or variation selectors. A single one of those last shapes an emoji or a script, and stays.
 */
const INVISIBLE =
  /(?![\n\t])\p{Cc}|(?![\u200c\u200d\ufe0e\ufe0f])\p{Default_Ignorable_Code_Point}|(?:\u200c|\u200d|\ufe0e|\ufe0f){3,}/gu

/** What a reader would see of a text, on any platform. */
export function visibleCharacters(text: string): string {
  return text.toWellFormed().replace(/\r\n?/g, '\n').replace(INVISIBLE, '')
}
