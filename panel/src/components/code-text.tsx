/** The service's own messages put commands and keys in backticks, and are otherwise plain text. */
export function CodeText({ text }: { text: string }) {
  const parts = text.split(/`([^`\n]+)`/)
  return (
    <span className="plain">
      {parts.map((part, index) =>
        index % 2 ? (
          <code key={index} className="chip">
            {part}
          </code>
        ) : (
          part
        ),
      )}
    </span>
  )
}
