// npm run simulate -- [STEPS] [FIRST SEED]
import { sqliteDatabase } from '../support/sqlite.ts'
import { simulate } from './simulate.ts'

const STEPS_PER_SEED = 200
const [steps = 1_000_000, firstSeed = 1000] = process.argv.slice(2).map(Number)

let tickets = 0
for (let run = 1; run * STEPS_PER_SEED <= steps; run++) {
  const database = sqliteDatabase()
  tickets += (await simulate(database, firstSeed + run - 1, STEPS_PER_SEED).finally(() => database.discard())).length
  if (run % 50 === 0)
    console.log(`${run * STEPS_PER_SEED} steps, ${tickets} Tickets, ${Math.round(performance.now() / 1000)} s`)
}
console.log(`Every rule held through ${steps} steps from seed ${firstSeed}.`)
