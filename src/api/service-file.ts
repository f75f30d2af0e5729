import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { holdLock, isLocked } from '../support/file-lock.ts'

export const TOKEN_VARIABLE = 'SUPERAGENT_TOKEN'
const LOCK_WAIT_MS = 5000

interface Announcement {
  url: string
  pid: number
}

const serviceFile = (stateDir: string) => join(stateDir, 'service.json')
const lockFile = (stateDir: string) => join(stateDir, 'service.lock')
const tokenFile = (stateDir: string) => join(stateDir, 'token')

function writeWhole(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600 })
  renameSync(`${file}.new`, file)
}

/** Tells the command line where this process serves. Returns the way to take that back. */
export function announceService(stateDir: string, url: string): () => void {
  writeWhole(serviceFile(stateDir), JSON.stringify({ url, pid: process.pid } satisfies Announcement))
  // Only now, or the lock would vouch for the file that a killed service left.
  const release = holdLock(lockFile(stateDir), LOCK_WAIT_MS)
  return () => {
    release()
    rmSync(serviceFile(stateDir), { force: true })
  }
}

/** The service that runs on this state folder. The process id and port of one that was killed may be another's by now. */
export function findService(stateDir: string): Announcement | undefined {
  try {
    return isLocked(lockFile(stateDir)) ? JSON.parse(readFileSync(serviceFile(stateDir), 'utf8')) : undefined
  } catch {
    return undefined
  }
}

/** The generated token, which counts only where `SUPERAGENT_TOKEN` is not set. */
export function storedToken(stateDir: string): string | undefined {
  const file = tokenFile(stateDir)
  return (existsSync(file) && readFileSync(file, 'utf8').trim()) || undefined
}

export function storeToken(stateDir: string, token: string): string {
  writeWhole(tokenFile(stateDir), `${token}\n`)
  return token
}

/** A browser sends no fragment, so the token reaches no log on the way. */
export function signInLink(url: string, token: string): string {
  return `${url.replace(/\/$/, '')}/#token=${encodeURIComponent(token)}`
}
