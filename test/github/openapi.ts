import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { Ajv } from 'ajv'
import type { Exchange } from '../../src/standins/github/traffic.ts'

const require = createRequire(import.meta.url)
const FILE = require.resolve('@octokit/openapi/generated/api.github.com.json')

/** ajv takes `nullable` only beside a `type`, and even then wants null listed in an `enum`. */
function rewrite(_key: string, value) {
  if (value?.nullable === undefined || typeof value.nullable === 'object') return value
  const { nullable, ...rest } = value
  return nullable ? { anyOf: [rest, { type: 'null' }] } : rest
}

const description = JSON.parse(readFileSync(FILE, 'utf8'), rewrite)
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false })
ajv.addSchema({ $id: 'github', components: { schemas: description.components.schemas } })

const resolve = (node) =>
  node?.$ref
    ?.split('/')
    .slice(1)
    .reduce((at, key) => at[key], description) ?? node
const routes = Object.keys(description.paths)
  .sort((a, b) => a.split('{').length - b.split('{').length)
  .map((route) => ({ route, pattern: new RegExp(`^${route.replace(/\{[^}]+\}/g, '[^/]+')}$`) }))
const validators = new Map()

function violations(holder, text: string): string[] {
  const schema = resolve(holder)?.content?.['application/json']?.schema
  if (!schema || !text) return []
  if (!validators.has(schema)) {
    validators.set(
      schema,
      ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"github#/components'))),
    )
  }
  const validate = validators.get(schema)
  return validate(JSON.parse(text)) ? [] : [ajv.errorsText(validate.errors)]
}

/** The operation of GitHub's own description that an exchange is, and all the ways in which it departs from it. */
export function judge({ method, path, request, status, response }: Exchange): { operation: string; faults: string[] } {
  const url = new URL(path, 'http://github.invalid')
  const verb = method.toLowerCase()
  const route = routes.find(({ route, pattern }) => pattern.test(url.pathname) && description.paths[route][verb])?.route
  if (!route) return { operation: `${method} ${path}`, faults: ['no such operation'] }
  const { operationId, parameters = [], requestBody, responses } = description.paths[route][verb]
  const query = [...url.searchParams].flatMap(([name, value]) => {
    const parameter = parameters.map(resolve).find((candidate) => candidate.name === name)
    return parameter && (parameter.schema.enum?.includes(value) ?? true) ? [] : [`parameter ${name}=${value}`]
  })
  const answer =
    status === 304 ? [] : responses[status] ? violations(responses[status], response) : [`status ${status}`]
  return { operation: operationId, faults: [...query, ...violations(requestBody, request), ...answer] }
}
