import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { openSqlite } from '../../src/store/sqlite.ts'
import type { Store } from '../../src/store/store.ts'

/** An empty database. `open` may be called again after the store was closed, as by a restart. */
export interface TestDatabase {
  open(): Promise<Store>
  discard(): void
}

export function sqliteDatabase(): TestDatabase {
  const folder = mkdtempSync(join(tmpdir(), 'superagent-store-'))
  return { open: () => openSqlite(folder), discard: () => rmSync(folder, { recursive: true, force: true }) }
}
