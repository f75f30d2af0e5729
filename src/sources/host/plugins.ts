import { registerHooks } from 'node:module'
import { extname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { resolve } from 'import-meta-resolve'

const OWN_ENTRY = new URL(`../../index${extname(import.meta.url)}`, import.meta.url).href

// A plugin gets the running package, whether or not another copy is installed near it: the host tells its errors by class.
registerHooks({
  resolve: (specifier, context, next) => next(specifier === 'dsh-superagent' ? OWN_ENTRY : specifier, context),
})

/** Imports a package or a module as the configuration file would, if it were one. */
export function importPlugin(name: string, configFile: string): Promise<{ default?: unknown }> {
  return import(resolve(name, pathToFileURL(configFile).href))
}
