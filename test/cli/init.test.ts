import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv, stripVTControlCharacters } from 'node:util'
import { execaSync } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { ConfigFile } from '../../src/config/config-file.ts'
import { checkSourceOptions } from '../../src/sources/host/kinds.ts'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { call } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { runCli, spawnCli } from '../support/cli.ts'
import { scratchFolder } from '../support/service.ts'

const [ENTER, DOWN, CLEAR] = ['\r', '\x1b[B', '\x15']

function startInit(cwd: string) {
  const init = spawnCli(['init'], { cwd, terminal: true })
  let seen = 0
  /** Waits for a question that is new since the last answer, and presses keys. */
  async function answer(question: string, keys = ENTER) {
    await expect.poll(() => stripVTControlCharacters(init.output.stdout.slice(seen))).toContain(question)
    seen = init.output.stdout.length
    init.child.stdin.write(keys)
  }
  return { ...init, answer }
}

test('a newcomer gets a working configuration for all three Sources, past a wrong token and a wrong login', async () => {
  const [github, feishu, model] = await Promise.all([
    startGitHub(),
    startFeishu(),
    startModel(() => call('ping'), { key: 'the-model-key' }),
  ])
  for (const standIn of [github, feishu, model]) onTestFinished(() => standIn.close())
  const repository = github.createRepository('acme/widgets', { writers: ['alice'] })
  const bob = feishu.person('bob')
  const team = feishu.group('team', [bob])
  const cwd = scratchFolder()
  execaSync('git', ['clone', '--quiet', repository.git.folder, cwd])
  writeFileSync(join(cwd, '.env'), 'OTHER=kept\n', { mode: 0o644 })

  const { answer, finished, child } = startInit(cwd)
  await answer('Where will people ask', `${DOWN} ${DOWN} ${ENTER}`)
  await answer('Which model', DOWN + ENTER)
  await answer('Its address', model.url + ENTER)
  await answer("The model's name", `tiny${ENTER}`)
  await answer('Does it need a key')
  await answer('API key', `the-model-key${ENTER}`)

  await answer('The GitHub repository', CLEAR + repository.url + ENTER)
  await answer('How does the agent sign in')
  await answer('GitHub token', `ghp_wrong${ENTER}`)
  await answer('What now?')
  await answer('The GitHub repository')
  await answer('How does the agent sign in')
  await answer('Keep the GITHUB_TOKEN')
  await answer('GitHub token', github.token + ENTER)
  await answer('Is helper your own account')
  await answer('Who may ask', `alicia${ENTER}`)
  await answer('What now?')
  await answer('Who may ask', `${CLEAR}@Alice${ENTER}`)

  await answer('The git repository for')

  await answer('Where is the app', DOWN + DOWN + ENTER)
  await answer('Its address', feishu.options.domain + ENTER)
  await answer('App ID', feishu.options.appId + ENTER)
  await answer('App Secret', feishu.env.FEISHU_APP_SECRET + ENTER)
  await answer('wait for a message')
  await expect.poll(() => feishu.socket.connected).toBeTruthy()
  team.say(bob, '@helper hello')
  await answer('In which groups')
  await answer('May bob')
  await answer('Add .env to .gitignore')
  child.stdin.end()

  const { code, stdout } = await finished
  expect(code).toBe(0)
  expect(stdout).toContain('Comment "@helper fix this" on an issue of acme/widgets')
  expect(stdout).not.toContain(github.token)

  const { config, text } = await ConfigFile.open(join(cwd, 'superagent.yaml'), { check: checkSourceOptions })
  expect(config.sources).toMatchObject({
    github: { repositories: ['acme/widgets'], apiUrl: github.apiUrl },
    local: { repository: '.' },
    feishu: { repository: 'github', chats: { oc_team: 'mentions' } },
  })
  expect(config.policy.sources).toMatchObject({ github: { allowed: ['Alice'] }, feishu: { allowed: ['ou_bob'] } })
  expect(text).toContain('# Who may ask for work')
  expect(parseEnv(readFileSync(join(cwd, '.env'), 'utf8'))).toEqual({
    OTHER: 'kept',
    MODEL_API_KEY: 'the-model-key',
    GITHUB_TOKEN: github.token,
    ...feishu.env,
  })
  expect(statSync(join(cwd, '.env')).mode & 0o777).toBe(0o600)
  expect(execaSync('git', ['check-ignore', '.env'], { cwd }).stdout).toBe('.env')
})

test('a GitHub App is set up from its id and key file, past a wrong path and a missing permission', async () => {
  const [github, model] = await Promise.all([startGitHub(), startModel(() => call('ping'), { key: 'the-model-key' })])
  for (const standIn of [github, model]) onTestFinished(() => standIn.close())
  const repository = github.createRepository('acme/widgets', { writers: ['alice'] })
  const app = github.createApp('robot', ['acme'])
  delete app.permissions.checks
  const cwd = scratchFolder()
  writeFileSync(join(cwd, 'robot.pem'), app.privateKey)

  const { answer, finished, child } = startInit(cwd)
  await answer('Where will people ask')
  await answer('Which model', DOWN + ENTER)
  await answer('Its address', model.url + ENTER)
  await answer("The model's name", `tiny${ENTER}`)
  await answer('Does it need a key')
  await answer('API key', `the-model-key${ENTER}`)
  await answer('The GitHub repository', CLEAR + repository.url + ENTER)
  await answer('How does the agent sign in', DOWN + ENTER)
  await answer("The App's ID", app.id + ENTER)
  await answer('.pem file', `other.pem${ENTER}`)
  await answer('No private key', `${CLEAR}robot.pem${ENTER}`)
  await answer('Checks: read', '')
  app.permissions.checks = 'read'
  child.stdin.write(DOWN + ENTER)
  await answer('Who may ask')
  child.stdin.end()

  expect((await finished).stdout).toContain('Comment "@robot fix this"')
  const { config } = await ConfigFile.open(join(cwd, 'superagent.yaml'), { check: checkSourceOptions })
  expect(config.sources.github).toMatchObject({ app: { id: String(app.id), privateKeyEnv: 'GITHUB_APP_KEY' } })
  const saved = parseEnv(readFileSync(join(cwd, '.env'), 'utf8')).GITHUB_APP_KEY!
  expect(saved.replaceAll('\\n', '\n')).toBe(app.privateKey.trim())
})

test('an existing configuration is kept unless one agrees, and with no terminal nothing is asked', async () => {
  const cwd = scratchFolder()
  writeFileSync(join(cwd, 'superagent.yaml'), '# mine\n')
  const { answer, finished, child } = startInit(cwd)
  await answer('Replace it?')
  child.stdin.end()
  expect((await finished).stdout).toContain('Left as it is')
  expect(await runCli(['init'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('no terminal') })
  expect(readFileSync(join(cwd, 'superagent.yaml'), 'utf8')).toBe('# mine\n')
})
