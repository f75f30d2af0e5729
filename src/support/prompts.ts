import { readFileSync } from 'node:fs'
import { visibleCharacters } from '../domain/text.ts'
import { packageFile } from './package-files.ts'

export type Slots = Record<string, string | number>

const LONGEST_INLINE = 300
/** Whatever a model might take for the fence's own tag. */
const FENCE_LOOKALIKE = /[<＜﹤](?=[\s/\\]{0,20}quoted)/giu

const templates = new Map<string, string>()

/** `worker/system` is all of prompts/worker/system.md, and `worker/notes#resumed` the text under its `## resumed`. */
function readTemplate(name: string): string {
  const [file, section] = name.split('#')
  const whole = readFileSync(packageFile(`prompts/${file}.md`), 'utf8')
  if (section === undefined) return whole.trim()
  const found = whole.split(/^## /m).find((part) => part.startsWith(`${section}\n`))
  if (found === undefined) throw new Error(`prompts/${file}.md has no section "${section}"`)
  return found.slice(section.length).trim()
}

/** A prompt with its `{{name}}` slots filled. One pass, so a value that looks like a slot stays text. */
export function prompt(name: string, slots: Slots = {}): string {
  const template = templates.get(name) ?? readTemplate(name)
  templates.set(name, template)
  return template.replaceAll(/\{\{(\w+)\}\}/g, (_, slot: string) => {
    if (!Object.hasOwn(slots, slot)) throw new Error(`The prompt ${name} needs a value for {{${slot}}}`)
    return String(slots[slot])
  })
}

/** A short outside text, such as a name or a title, as one quoted line. */
export function inline(text: string): string {
  const line = visibleCharacters(text.slice(0, LONGEST_INLINE)).replaceAll(/\s+/g, ' ').trim()
  return `"${line
    .replaceAll('"', "'")
    .replaceAll(/[<＜﹤]/g, '‹')
    .replaceAll('>', '›')}"`
}

/**
 * Outside text inside `<quoted …>`, with what the host knows of it as attributes. The text cannot contain that tag,
 * so it can neither end its own fence nor begin one with a header of its choosing.
 */
export function fence(text: string, header: Record<string, string | undefined> = {}): string {
  const attributes = Object.entries(header).map(([name, value]) => (value ? ` ${name}=${inline(value)}` : ''))
  return `<quoted${attributes.join('')}>\n${visibleCharacters(text).replaceAll(FENCE_LOOKALIKE, '&lt;')}\n</quoted>`
}

/** Joins the parts of a prompt that are there. */
export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n')
}
