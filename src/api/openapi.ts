import { z } from 'zod'
import { errorAnswer } from './records.ts'
import { type Route, routes } from './routes.ts'

export function openApi(version: string) {
  const schemas: Record<string, unknown> = {}

  /** Schemas with an id are lifted out, so that a generated client has one type for each record. */
  function describe(schema: z.ZodType, io: 'input' | 'output') {
    const json = JSON.stringify(z.toJSONSchema(schema, { io, unrepresentable: 'any' }))
    const { $defs, $schema: _, ...described } = JSON.parse(json.replaceAll('#/$defs/', '#/components/schemas/'))
    Object.assign(schemas, $defs)
    return described
  }

  function operation(path: string, { summary, query, body, answer, status = 200, mediaType, access }: Route) {
    const content = (schema: z.ZodType, io: 'input' | 'output', type = 'application/json') => ({
      [type]: { schema: describe(schema, io) },
    })
    const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    }))
    const inQuery = Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, schema]) => ({
      name,
      in: 'query',
      required: !schema.safeParse(undefined).success,
      schema: describe(schema, 'output'),
    }))
    return {
      summary,
      ...(access && { security: [] }),
      parameters: [...inPath, ...inQuery],
      requestBody: body && { required: true, content: content(body, 'input') },
      responses: {
        [status]: { description: 'Success', content: content(answer, 'output', mediaType) },
        default: { description: 'An error', content: content(errorAnswer, 'output') },
      },
    }
  }

  const paths: Record<string, object> = {}
  for (const [name, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = name.split(' ')
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation(path, route) }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'dsh-superagent', version, description: 'Times are milliseconds since the epoch.' },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  }
}
