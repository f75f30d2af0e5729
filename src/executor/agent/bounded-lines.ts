const NEWLINE = 0x0a
const MAX_LINE_BYTES = 32 * 1024 * 1024

/** Fails on an endless message, which would otherwise fill the service's memory. */
export function boundedLines(): TransformStream<Uint8Array, Uint8Array> {
  let unfinished = 0
  return new TransformStream({
    transform(chunk, controller) {
      const lastEnd = chunk.lastIndexOf(NEWLINE)
      unfinished = lastEnd < 0 ? unfinished + chunk.length : chunk.length - lastEnd
      if (unfinished > MAX_LINE_BYTES) throw new Error(`The agent sent a message of over ${MAX_LINE_BYTES} bytes`)
      controller.enqueue(chunk)
    },
  })
}
