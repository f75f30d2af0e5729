import type { SourceHost } from '../contract.ts'
import { Account } from './account.ts'
import { Api } from './api/client.ts'
import { siteOf } from './names.ts'
import type { Options } from './options.ts'
import { Repositories } from './repositories.ts'

/** What every part of one instance shares. */
export interface Connection {
  options: Options
  host: SourceHost
  site: URL
  api: Api
  account: Account
  repositories: Repositories
}

export function connect(options: Options, host: SourceHost): Connection {
  const api = new Api(options, host)
  return {
    options,
    host,
    site: siteOf(options.apiUrl),
    api,
    account: new Account(options, api, host),
    repositories: new Repositories(options, api),
  }
}
