import type { Database, Statement } from 'better-sqlite3'
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  isCompilable,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely'
import type { Db } from './store.ts'

const MAX_STATEMENTS = 500

/** Kysely's own driver prepares every statement anew, which costs several times the query and swells memory. */
class CachingConnection implements DatabaseConnection {
  readonly #database: Database
  readonly #statements = new Map<string, Statement>()
  readonly #explained: (error: unknown) => unknown

  constructor(database: Database, explained: (error: unknown) => unknown) {
    this.#database = database
    this.#explained = explained
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    try {
      return this.#execute(query)
    } catch (error) {
      throw this.#explained(error)
    }
  }

  #execute<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    let statement = this.#statements.get(sql)
    if (!statement) {
      if (this.#statements.size === MAX_STATEMENTS) this.#statements.clear()
      this.#statements.set(sql, (statement = this.#database.prepare(sql)))
    }
    if (statement.reader) return { rows: statement.all(parameters) as Row[] }
    return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) }
  }

  streamQuery(): never {
    throw new Error('Read in pages: the SQLite store does not stream')
  }
}

class Compiler extends SqliteQueryCompiler {
  /**
   * SQLite looks at the value of a bare `?` when it plans a limit or weighs a partial index, and then prepares the
   * statement anew on every run. It does not look through a `+`, which changes no value of any type.
   */
  protected override getCurrentParameterPlaceholder(): string {
    return '+?'
  }
}

/** A statement runs to its end at once, so queries need not queue for the connection. */
class UnlockedAdapter extends SqliteAdapter {
  override get supportsMultipleConnections(): boolean {
    return true
  }
}

export function kyselyOn(database: Database, explained = (error: unknown) => error): Db {
  const connection = new CachingConnection(database, explained)
  const nothing = async () => {}
  const refuse = () => Promise.reject(new Error('Use Store.transact'))
  const driver: Driver = {
    init: nothing,
    acquireConnection: async () => connection,
    releaseConnection: nothing,
    beginTransaction: refuse,
    commitTransaction: refuse,
    rollbackTransaction: refuse,
    destroy: nothing,
  }
  const db: Db = new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new UnlockedAdapter(),
      createQueryCompiler: () => new Compiler(),
      createIntrospector: (each) => new SqliteIntrospector(each),
    },
  })
  // Kysely's way to the connection takes a dozen promises, which cost as much as a small statement.
  db.executeQuery = (query) => connection.executeQuery(isCompilable(query) ? query.compile() : query)
  return db
}
