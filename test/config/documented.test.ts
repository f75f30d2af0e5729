import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { jsonSchemaOf } from '../../src/config/json-schema.ts'
import { configSchema } from '../../src/config/schema.ts'
import { packageFile } from '../../src/support/package-files.ts'

it('the manual has every key of the configuration, with its default', () => {
  const rows = readFileSync(packageFile('docs/configuration.md'), 'utf8').split('\n')
  const keys = Object.entries(jsonSchemaOf(configSchema).properties).flatMap(([name, schema]) =>
    schema.properties
      ? Object.entries(schema.properties).map(([key, { default: value }]) => ({ key: `${name}.${key}`, value }))
      : { key: name, value: schema.default },
  )
  const documented = ({ key, value }) =>
    rows.some(
      (row) => row.startsWith(`| \`${key}`) && (typeof (value ?? {}) === 'object' || row.includes(`\`${value}\``)),
    )
  expect(keys.length).toBeGreaterThan(40)
  expect(keys.filter((key) => !documented(key))).toEqual([])
})
