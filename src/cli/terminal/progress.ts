import { cut } from './table.ts'
import { cyan, dim, inform, render, type Text } from './text.ts'

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const FRAME_MS = 100

/** What a long step is doing: a line that turns on a terminal, and a plain line for each change in a log. */
export class Progress implements Disposable {
  #doing = ''
  #since = 0
  #timer: NodeJS.Timeout | undefined

  show(doing: string): void {
    if (doing === this.#doing) return
    this.#doing = doing
    this.#since = Date.now()
    if (!process.stderr.isTTY) return inform(doing)
    this.#timer ??= setInterval(() => this.#draw(), FRAME_MS).unref()
  }

  /** Shows a step of many parts, and answers with the way to count them. A log gets no line for each. */
  counting(doing: string): (count: { done: number; total: number }) => void {
    this.show(doing)
    return ({ done, total }) => {
      if (this.#timer) this.#doing = `${doing}: ${done} of ${total}`
    }
  }

  /** Lines that stay, above the one that turns. */
  note(...lines: Text[]): void {
    this.erase()
    inform(...lines)
  }

  /** Makes room for other output. The line comes back by itself. */
  erase(): void {
    if (!this.#timer) return
    process.stderr.cursorTo(0)
    process.stderr.clearLine(0)
  }

  clear(): void {
    this.erase()
    clearInterval(this.#timer)
    this.#timer = undefined
    this.#doing = ''
  }

  [Symbol.dispose](): void {
    this.clear()
  }

  #draw(): void {
    const elapsed = Date.now() - this.#since
    const frame = FRAMES.charAt(Math.floor(elapsed / FRAME_MS) % FRAMES.length)
    const line = [cyan(frame), ' ', this.#doing, dim(elapsed < 2000 ? '' : ` ${Math.floor(elapsed / 1000)}s`)]
    this.erase()
    process.stderr.write(render(cut(line, (process.stderr.columns || 80) - 1), process.stderr))
  }
}

export async function withProgress<Result>(doing: string, step: () => Promise<Result>): Promise<Result> {
  using progress = new Progress()
  progress.show(doing)
  return await step()
}
