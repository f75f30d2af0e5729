import { type Document, isPair, isScalar, type LineCounter, parseDocument, type Scalar, visit } from 'yaml'

/** Their values are text, even where it looks like a number: `NODE: 20.10`, the id `007`. */
const TEXT_BELOW = new Set(['env', 'allowed', 'bots'])

/** The configuration as YAML, read as people type it. */
export function readDocument(text: string, lineCounter?: LineCounter): Document {
  // The library does not end a line at a lone CR, so such a file that starts with a comment would be empty.
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { lineCounter, prettyErrors: false, merge: true })
  // YAML reserves a leading `@` and gives it no meaning, so `@alice` can only be the text.
  document.errors = document.errors.filter(({ code, pos }) => code !== 'BAD_SCALAR_START' || text[pos[0]] !== '@')
  visit(document, {
    Scalar(role, scalar, ancestors) {
      const owners = ancestors.filter(isPair).map(({ key }) => String(key))
      const owner = owners.at(role === 'value' ? -2 : -1) ?? ''
      if (role !== 'key' && TEXT_BELOW.has(owner) && changedByReading(scalar)) scalar.value = scalar.source
    },
  })
  return document
}

function changedByReading({ value, source }: Scalar): boolean {
  return typeof value === 'number' && String(value) !== source
}

/** A key with nothing after it, as is left when its entries are commented out, means the same as no key. */
export function dropEmptyKeys(document: Document): void {
  visit(document, {
    Pair: (_, { value }) => (isScalar(value) && value.value === null && !value.source ? visit.REMOVE : undefined),
  })
}
