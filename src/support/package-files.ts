import { fileURLToPath } from 'node:url'

/** A file shipped with the package. `src` and `dist` lie equally deep, so this holds for both. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url))
}
