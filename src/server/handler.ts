import type { HttpBindings } from '@hono/node-server'
import type { Context as HonoContext } from 'hono'
import type { Answer, CheckedBody, CheckedQuery, Params, RouteName } from '../api/types.ts'
import type { Context } from '../context.ts'
import { Refusal } from '../domain/problem.ts'
import type { Executor } from '../executor/executor.ts'
import type { PolicyLists } from '../sources/host/policy-lists.ts'
import type { Sources } from '../sources/host/sources.ts'

export interface Parts {
  sources: Sources
  lists: PolicyLists
  executor: Pick<Executor, 'load' | 'transcript' | 'onTranscript' | 'diff' | 'readFile'>
}

export type Served = Context & Parts
export type Http = HonoContext<{ Bindings: HttpBindings }>

export interface Call<Name extends RouteName> {
  params: Params<Name>
  query: CheckedQuery<Name>
  body: CheckedBody<Name>
  http: Http
}

/** A `Response` goes out as it is. Any other answer is cut down to what its route describes. */
export type Handlers = {
  [Name in RouteName]: (call: Call<Name>) => Promise<Answer<Name> | Response> | Answer<Name> | Response
}

export function found<Record>(record: Record | undefined, what: string): Record {
  if (record === undefined) throw new Refusal('not_found', `There is no ${what}`)
  return record
}
