export interface Line {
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
const WORTH_SHOWING = /^(?:Binary files|rename from|new mode)/

/** Reads what `git diff` prints, which may have been cut off anywhere. */
export function readPatch(patch: string): FileChange[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map(readFile)
}

function readFile(section: string): FileChange {
  const [header = '', ...rest] = section.replace(/\n$/, '').split('\n')
  const file: FileChange = {
    path: header.slice(header.lastIndexOf('b/', header.length / 2 + 2) + 2).replace(/"$/, ''),
    added: 0,
    removed: 0,
    lines: [],
  }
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
