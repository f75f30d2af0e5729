/** For a column that takes a model's or a program's words as they are: PostgreSQL refuses a NUL in one. */
export function freeText(text: string): string {
  return text.replaceAll('\0', '')
}
