import { basename, resolve } from 'node:path'
import { expandHome } from '../../support/home.ts'
import { Refusal, type RepositoryPort } from '../contract.ts'

/** As git tells them from paths: a colon before any slash, which covers `https://…` and `git@host:path`. */
const URL_LIKE = /^[^/]+:/

export interface Repository {
  name: string
  url: string
}

export function repositoryOf(option: string, baseDir: string): Repository {
  const url = URL_LIKE.test(option) ? option : resolve(baseDir, expandHome(option))
  return { name: basename(url.replace(/\/?\.git\/?$/, '').replaceAll(':', '/')) || 'repository', url }
}

export function repositoryPort({ name, url }: Repository): RepositoryPort {
  return {
    names: async () => [name],
    async remote(asked) {
      if (asked !== name) throw new Refusal('not_found', `This inbox's repository is ${name}, not ${asked}`)
      return { url }
    },
  }
}
