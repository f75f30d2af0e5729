import Database from 'better-sqlite3'

// Node has no file locks, and SQLite does. The system holds one for a process, so it goes however that ends.

/** Answers the way to release it, which must be kept. Throws SQLITE_BUSY if another has it for longer than `waitMs`. */
export function holdLock(file: string, waitMs = 0): () => void {
  const lock = new Database(file, { timeout: waitMs })
  try {
    lock.exec('pragma journal_mode = memory; begin exclusive')
  } catch (error) {
    lock.close()
    throw error
  }
  return () => void lock.close()
}

/** Looking blocks `holdLock` for a moment. */
export function isLocked(file: string): boolean {
  let lock: Database.Database | undefined
  try {
    lock = new Database(file, { readonly: true, timeout: 0 })
    lock.pragma('schema_version')
    return false
  } catch (error) {
    return error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY'
  } finally {
    lock?.close()
  }
}
