import { signInLink } from '../../api/service-file.ts'
import { setStage } from '../../demo/stage.ts'
import { type Narrator, Story } from '../../demo/story.ts'
import { Fault } from '../../domain/problem.ts'
import { pause } from '../../support/backoff.ts'
import { useProxy } from '../../support/proxy.ts'
import { Client } from '../client.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import { installMissing } from '../install-missing.ts'
import { commandLine } from '../options.ts'
import { stopSignal, untilAborted } from '../signals.ts'
import { problemLines } from '../terminal/findings.ts'
import { Progress, withProgress } from '../terminal/progress.ts'
import { details } from '../terminal/table.ts'
import { bold, cyan, dim, green, hanging, print, type Text, yellow } from '../terminal/text.ts'

/** Time to read a chapter before the next begins. */
const READING_MS = 1500
const NAME_WIDTH = 13

export default async function demo(options: { exit?: boolean; yes?: boolean }): Promise<ExitCode> {
  print(
    bold('dsh-superagent demo'),
    'The service, DeepSeek Harness, git and the tests are real.',
    yellow('GitHub is a local stand-in, and the model is a script: no account or key is used.'),
  )
  const sandboxed = await readyToRun(options.yes)
  useProxy()
  const stopping = stopSignal()
  await using stage = await withProgress('Starting the service', () => setStage({ sandboxed }))
  const panel = [dim('Panel'), cyan(signInLink(stage.address.url, stage.address.token))]
  print('', ...details([panel]))

  using progress = new Progress()
  const narrator = narrate(progress, process.stdout.isTTY && !options.exit ? READING_MS : 0, stopping)
  const story = new Story(stage, new Client(stage.address), narrator, stopping)
  const id = await story.play().catch((error: unknown) => (stopping.aborted ? undefined : Promise.reject(error)))
  progress.clear()
  if (id === undefined) return EXIT.interrupted
  print('', green('✓ One Ticket, one Session, one merged pull request. Nothing was lost or repeated.'))
  if (options.exit) return EXIT.ok

  const show = commandLine({ config: stage.configFile }, 'show', id)
  print(
    '',
    ...details([panel, [dim('Or try'), cyan(show)]]),
    'It keeps running for you to look around. Ctrl-C ends it.',
  )
  await untilAborted(stopping)
  return EXIT.ok
}

/** Answers whether there is a sandbox. The demo alone may do without: its worker runs nothing but our own script. */
async function readyToRun(yes?: boolean): Promise<boolean> {
  const failed = (await installMissing({ yes })).find((check) => !check.ok)
  if (!failed) return true
  if (failed.name !== 'Sandbox') throw new Fault(failed.detail, failed.fix)
  print(
    ...problemLines([{ message: failed.detail, fix: failed.fix }]),
    yellow('The demo goes on WITHOUT a sandbox, as it runs only its own script. Real work never does.'),
  )
  return false
}

function narrate(progress: Progress, readingMs: number, signal: AbortSignal): Narrator {
  let chapters = 0
  const tell = (...lines: Text[]) => {
    progress.clear()
    print(...lines)
  }
  return {
    async chapter(title) {
      progress.clear()
      await pause(readingMs, signal)
      tell('', bold(`${++chapters}. ${title}`))
    },
    line: (who, what) => tell(['   ', dim(who.padEnd(NAME_WIDTH)), hanging(what, NAME_WIDTH + 3)]),
    waiting(what) {
      if (process.stderr.isTTY) progress.show(`Waiting for ${what}`)
    },
  }
}
