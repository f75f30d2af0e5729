import { homedir } from 'node:os'

/** Reads a leading `~` as a shell would. */
export function expandHome(path: string, home = homedir()): string {
  return path.replace(/^~(?=\/|$)/, () => home)
}
