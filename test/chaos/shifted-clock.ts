// Preloaded into the service. Its clock is off by the milliseconds in a file, which SIGUSR2 has it read again.
import { readFileSync } from 'node:fs'

const readOffset = () => Number(readFileSync(process.env.CLOCK_OFFSET_FILE, 'utf8'))
let offset = readOffset()
process.on('SIGUSR2', () => console.log(`The clock is off by ${(offset = readOffset())} ms`))

const trueNow = Date.now
Date.now = () => trueNow() + offset
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
})
