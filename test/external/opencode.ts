import { join } from 'node:path'
import { execa } from 'execa'
import { cacheFolder } from '../../src/executor/agent/dsh-runtime.ts'
import { installOnce } from '../../src/setup/dsh.ts'

const VERSION = '1.19.5'

const settings = {
  model: 'gateway/worker',
  enabled_providers: ['gateway'],
  provider: {
    gateway: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: '{{gatewayUrl}}/v1', apiKey: '{{token}}' },
      models: { worker: {} },
    },
  },
  agent: { title: { disable: true } },
  autoupdate: false,
  share: 'disabled',
}

/** Installs opencode into the cache, and answers with the `executor` settings that docs/agents.md gives for it. */
export async function installOpencode() {
  const folder = join(cacheFolder(), `opencode-${VERSION}`)
  const build = `opencode-${process.platform}-${process.arch}`
  await installOnce(folder, async (draft) => {
    await execa('npm', ['install', '--prefix', draft, '--ignore-scripts', '--no-audit', `${build}@${VERSION}`])
  })
  return {
    readable: [folder],
    agent: {
      command: [join(folder, 'node_modules', build, 'bin/opencode'), 'acp'],
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(settings), OPENCODE_DISABLE_MODELS_FETCH: '1' },
    },
  }
}
