import { stripVTControlCharacters, styleText } from 'node:util'
import { visibleCharacters } from '../../domain/text.ts'

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan'

/** Styles stay apart from the words until they are printed, so that no string can bring an escape sequence along. */
export type Text = string | { style: Style; text: Text } | Text[]

const styled = (style: Style) => (text: Text) => ({ style, text })
export const bold = styled('bold')
export const dim = styled('dim')
export const red = styled('red')
export const green = styled('green')
export const yellow = styled('yellow')
export const cyan = styled('cyan')

/** What a terminal would only draw, and not obey. */
export function inert(text: string): string {
  return visibleCharacters(stripVTControlCharacters(text))
}

export function mapWords(text: Text, change: (words: string) => string): Text {
  if (typeof text === 'string') return change(text)
  if (Array.isArray(text)) return text.map((part) => mapWords(part, change))
  return { style: text.style, text: mapWords(text.text, change) }
}

/** Coloured only for a stream that takes colour. */
export function render(text: Text, stream?: NodeJS.WriteStream): string {
  if (typeof text === 'string') return inert(text)
  if (Array.isArray(text)) return text.map((part) => render(part, stream)).join('')
  const inner = render(text.text, stream)
  return stream ? styleText(text.style, inner, { stream }) : inner
}

/** Indents every line but the first. */
export function hanging(text: Text, spaces: number): Text {
  return mapWords(text, (words) => inert(words).replaceAll('\n', `\n${' '.repeat(spaces)}`))
}

export function indented(text: Text, spaces = 2): Text {
  return [' '.repeat(spaces), hanging(text, spaces)]
}

/** Takes no space when it has no lines. */
export function section(title: string, lines: Text[]): Text[] {
  return lines.length === 0 ? [] : ['', bold(title), ...lines]
}

const writeTo =
  (name: 'stdout' | 'stderr') =>
  (...lines: Text[]): void =>
    void process[name].write(lines.map((line) => `${render(line, process[name])}\n`).join(''))

/** A command's result, on standard output. */
export const print = writeTo('stdout')
/** Progress and advice, on standard error, out of a pipe's way. */
export const inform = writeTo('stderr')

/** JSON leaves these controls and direction marks as they are, and some terminals obey them. */
const UNESCAPED_CONTROL = /[\x7f-\x9f\p{Bidi_Control}]/gu

export function printJson(value: unknown, spaces = 2): void {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  process.stdout.write(`${JSON.stringify(value, null, spaces).replace(UNESCAPED_CONTROL, escape)}\n`)
}

/** The record as it is for `--json`, and otherwise its lines for people. */
export function present<Value>(options: { json?: boolean }, record: Value, lines: (record: Value) => Text[]): void {
  if (options.json) printJson(record)
  else print(...lines(record))
}
