interface Line {
  kind: 'added' | 'removed' | 'kept' | 'note'
  text: string
  before?: number
  after?: number
}

export interface FileChange {
  path: string
  added: number
  removed: number
  lines: Line[]
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/
const NEW_PATH = /^(?:\+\+\+ "?b\/|rename to "?)(.+?)"?\t?$/
const WORTH_SHOWING = /^(?:Binary files|rename from|new mode|deleted file|new file mode (?!100644))/

/** These can make code read otherwise than it runs, and a diff is read in order to approve it. */
const MISLEADING = /[\p{Bidi_Control}\u2028\u2029]|\r(?!\n)/gu
const spelledOut = (character: string) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`

/** Reads what `git diff` prints, which may have been cut off anywhere. */
export function readPatch(patch: string): FileChange[] {
  return `\n${patch}`.replace(MISLEADING, spelledOut).split('\ndiff --git ').slice(1).map(readFile)
}

function readFile(section: string): FileChange {
  const [header = '', ...rest] = section.replace(/\n$/, '').split('\n')
  // The header names the file twice. Where the two differ, a later line has the new name.
  const path = header.slice(Math.ceil(header.length / 2)).replace(/^"?b\/|"$/g, '')
  const file: FileChange = { path, added: 0, removed: 0, lines: [] }
  let at: { before: number; after: number } | undefined
  for (const line of rest) {
    const hunk = HUNK.exec(line)
    const text = line.slice(1)
    if (hunk) at = { before: Number(hunk[1]), after: Number(hunk[2]) }
    if (!at) {
      file.path = NEW_PATH.exec(line)?.[1] ?? file.path
      if (WORTH_SHOWING.test(line)) file.lines.push({ kind: 'note', text: line })
    } else if (line.startsWith('+')) {
      file.added += 1
      file.lines.push({ kind: 'added', text, after: at.after++ })
    } else if (line.startsWith('-')) {
      file.removed += 1
      file.lines.push({ kind: 'removed', text, before: at.before++ })
    } else if (line.startsWith(' ')) file.lines.push({ kind: 'kept', text, before: at.before++, after: at.after++ })
    else file.lines.push({ kind: 'note', text: line })
  }
  return file
}
