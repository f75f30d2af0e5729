import { wholeConfigSchema } from '../../operation/config-schema.ts'
import { printJson } from '../terminal/text.ts'

export default async function schema(): Promise<void> {
  printJson(await wholeConfigSchema())
}
