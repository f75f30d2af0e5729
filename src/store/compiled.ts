import type { Compilable, InsertObject } from 'kysely'
import type { Db } from './store.ts'
import type { Tables } from './tables.ts'

/** No text that a query holds itself starts with this. */
const PLACEHOLDER = '\0'

/**
 * For the queries that every event takes: building one costs more than SQLite needs to run it. `build` is called once
 * for each `db`, with placeholders for the values, so it must pass them on unread.
 */
export function compiledOnce<Values extends object, Row>(
  build: (db: Db, values: Values) => Compilable<Row>,
): (db: Db, values: Values) => Promise<Row[]> {
  function compile(db: Db, names: string[]) {
    const placeholders = Object.fromEntries(names.map((name) => [name, PLACEHOLDER + name]))
    const query = build(db, placeholders as Values).compile()
    const slots = query.parameters.map((parameter) => names.find((name) => placeholders[name] === parameter))
    return (values: Values) => ({
      ...query,
      parameters: slots.map((name, index) => (name ? values[name as keyof Values] : query.parameters[index])),
    })
  }

  const byDatabase = new WeakMap<Db, ReturnType<typeof compile>>()
  return async (db, values) => {
    let fill = byDatabase.get(db)
    if (!fill) byDatabase.set(db, (fill = compile(db, Object.keys(values))))
    return (await db.executeQuery<Row>(fill(values))).rows
  }
}

/** Every row that is given must have the same columns. */
export function insertionInto<Table extends keyof Tables>(table: Table) {
  return compiledOnce((db, row: InsertObject<Tables, Table>) => db.insertInto(table).values(row))
}
