import { z } from 'zod'
import { visibleCharacters } from '../../domain/text.ts'
import type { Message } from './message.ts'

const field = z.string().optional().catch(undefined)

const element = z.object({
  tag: field,
  text: field,
  href: field,
  user_id: field,
  user_name: field,
  language: field,
  emoji_type: field,
  image_key: field,
  file_key: field,
  file_name: field,
  style: z.array(z.string()).catch([]),
})
type Element = z.infer<typeof element>

const rows = z.array(z.array(element).catch([]))
const post = z.object({ title: field, content: rows })
/** A post as it was sent lies under its language's name. */
const anyPost = z.union([post, z.record(z.string(), post).transform((posts) => Object.values(posts)[0])])
const card = z.object({ title: field, elements: rows })

const PLACEHOLDER = /@_(?:user_\d+|all)/g

/** A message as Markdown, with each attachment named as the resource that a worker reads. */
export function textOf(message: Message): string {
  return visibleCharacters(render(message, message.id)).trim()
}

export function quoted(text: string): string {
  return `> ${text.replaceAll('\n', '\n> ')}`
}

/** `holder` is the message that attachments are fetched through: for a forwarded one, its bundle. */
function render(message: Message, holder: string): string {
  if (message.recalled) return '[recalled]'
  if (message.type === 'merge_forward') return renderBundle(message, holder)
  const content = parseJson(message.content)
  const drawRow = (row: Element[]) =>
    row.map((part, index) => {
      const crowded = part.tag === 'at' && /^\S/.test(row[index + 1]?.text ?? '')
      return renderElement(part, message, holder) + (crowded ? ' ' : '')
    })
  const drawRows = (title = '', lines: Element[][] = []) =>
    [title, ...lines.map((row) => drawRow(row).join(''))].join('\n')
  const unreadable = `[a message of type ${message.type}, which cannot be shown]`
  switch (message.type) {
    case 'post': {
      const { data } = anyPost.safeParse(content)
      return data ? drawRows(data.title, data.content) : unreadable
    }
    case 'interactive': {
      const { data } = card.safeParse(content)
      return data ? drawRows(data.title, data.elements) : unreadable
    }
    default: {
      const { data } = element.safeParse(content)
      return (data && renderElement({ ...data, tag: message.type }, message, holder)) || unreadable
    }
  }
}

/** Feishu lists the messages of nested bundles along with the outer ones. */
function renderBundle({ id, forwarded }: Message, holder: string): string {
  if (id !== holder) return '[forwarded messages]'
  if (!forwarded) return `[forwarded messages: resource ${id}]`
  const lines = forwarded
    .toSorted((a, b) => a.at - b.at)
    .map((child) => quoted(`${child.sender.name ?? child.sender.id}: ${render(child, holder).trim()}`))
  return `Forwarded messages:\n${lines.join('\n>\n')}`
}

function renderElement(part: Element, message: Message, holder: string): string {
  const text = part.text ?? ''
  switch (part.tag) {
    case 'a':
      return part.href && part.href !== text ? `[${text}](${part.href})` : text
    case 'at':
      return mentionOf(part.user_id ?? '', message) ?? `@${part.user_name ?? part.user_id}`
    case 'code_block':
      return fenced(text, part.language?.toLowerCase() ?? '')
    case 'hr':
      return '\n---\n'
    case 'emotion':
      return `[${part.emoji_type}]`
    case 'img':
    case 'image':
      return part.image_key ? `[image: resource ${holder}/${part.image_key}]` : ''
    case 'file':
    case 'media':
    case 'audio':
      return part.file_key ? `[file ${part.file_name ?? part.tag}: resource ${holder}/${part.file_key}]` : ''
    default: {
      const named = withMentions(text, message)
      return part.style.includes('lineThrough') ? `~~${named}~~` : named
    }
  }
}

function withMentions(text: string, message: Message): string {
  return text.replace(PLACEHOLDER, (key: string, offset: number) => {
    const mention = mentionOf(key, message)
    if (!mention) return key
    return /\S/.test(text.charAt(offset + key.length)) ? `${mention} ` : mention
  })
}

/** One word, so that a command such as `@Helper stop` can be told from the name. */
function mentionOf(reference: string, { mentions }: Message): string | undefined {
  if (['@_all', 'all'].includes(reference)) return '@all'
  const mention = mentions.find(({ key, id }) => key === reference || id === reference)
  return mention && `@${mention.name.trim().replaceAll(/\s+/g, '_') || mention.id}`
}

function fenced(code: string, language: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `\n${fence}${language}\n${code.replace(/\n$/, '')}\n${fence}\n`
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
