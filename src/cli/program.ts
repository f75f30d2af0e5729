import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { OUTCOMES, STAGES } from '../domain/ticket.ts'
import { VERSION } from '../support/version.ts'
import { EXIT, type ExitCode } from './exit.ts'

// Only what `--help` needs is imported above. A command's code loads when it runs.

export const program = new Command('dsh-superagent')
  .description('An always-on AI teammate: mention it, and it sees the work through to a merged pull request.')
  .version(VERSION)
  .addOption(
    new Option('-c, --config <file>', 'the configuration (default: ./superagent.yaml)').env('SUPERAGENT_CONFIG'),
  )
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see how it is used')
  .helpCommand('help [command]', 'show how a command is used')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage))

function wholeNumber(min: number, max: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`)
  }
}

const json = () => new Option('--json', 'print JSON')
const yes = () => new Option('-y, --yes', "install the sandbox's system packages without asking")

type Handler = (...args: never[]) => Promise<ExitCode | void>

/** A module's default export gets the command's arguments, its options joined with the global ones, and its name. */
function commandsOf(parent: Command) {
  return (usage: string, summary: string, load: () => Promise<{ default: Handler }>): Command =>
    parent
      .command(usage)
      .description(summary)
      .action(async function () {
        const args = [...this.processedArgs, this.optsWithGlobals(), this.name()] as never[]
        process.exitCode = (await (await load()).default(...args)) ?? EXIT.ok
      })
}

const command = commandsOf(program)
const act = () => import('./commands/act.ts')
const failedWrite = () => import('./commands/failed-write.ts')
const pause = () => import('./commands/pause.ts')

program.commandsGroup('Get started:')
command('demo', 'play the whole path, with no account or key', () => import('./commands/demo.ts'))
  .option('--exit', 'end when the story does, with status 0 only if it went as it should')
  .addOption(yes())
command('init', 'write a configuration, checking each answer', () => import('./commands/init.ts'))
command('setup', 'install the agent and the sandbox, where missing', () => import('./commands/setup.ts'))
  .addOption(yes())
  .addOption(json())
command('start', 'run the service in the foreground', () => import('./commands/start.ts'))
  .option('--port <port>', 'in place of server.port; 0 takes a free one', wholeNumber(0, 65_535))
  .addOption(new Option('--role <role>', 'a worker only runs Tickets, for a fleet').choices(['full', 'worker']))
  .addOption(yes())
command('ask <text>', 'ask for work, and follow it to its result', () => import('./commands/ask.ts'))
  .option('--thread <name>', 'continue that Thread')
  .option('--source <name>', 'the inbox Source to ask through (default: the first)')
  .addOption(yes())
  .addOption(json())

program.commandsGroup('Look:')
command('status', 'health, and what needs a person', () => import('./commands/status.ts')).addOption(json())
command('doctor', 'try every credential, permission and tool', () => import('./commands/doctor.ts')).addOption(json())
command('tickets [search]', 'list Tickets, the last changed first', () => import('./commands/tickets.ts'))
  .addOption(new Option('--state <state>', 'only these').choices(['open', 'ended']))
  .addOption(new Option('--stage <stage>', 'only these').choices(STAGES))
  .addOption(new Option('--outcome <outcome>', 'only these').choices(OUTCOMES))
  .option('--limit <count>', 'how many (default: 50)', wholeNumber(1, 200))
  .option('--cursor <cursor>', 'go on where the last page ended')
  .addOption(json())
command('show <id>', "one Ticket's story", () => import('./commands/show.ts')).addOption(json())
command('logs <id>', "a Ticket's transcript", () => import('./commands/logs.ts'))
  .option('-f, --follow', 'keep printing until the Ticket ends')
  .option('--json', 'print a line of JSON for each entry')
command('why <url-or-id>', 'what happened to a message, and why', () => import('./commands/why.ts')).addOption(json())
command('stats', 'outcomes, merge rate, reply time, tokens, cost', () => import('./commands/stats.ts'))
  .option('--days <days>', 'how far back (default: 30)', wholeNumber(1, 366))
  .addOption(json())

program.commandsGroup('Act:')
command('stop <id>', 'stop a Ticket and withdraw its Mandate', act).addOption(json())
command('retry <id>', 'have a Ticket try again in the same Session', act).addOption(json())
command('approve <id>', 'release a held push, budget or run of turns', act).addOption(json())
command('tell <id> <text>', 'steer a Ticket, or answer its question', () => import('./commands/tell.ts')).addOption(
  json(),
)
command('evaluate <id>', 'evaluate a Trigger again', () => import('./commands/evaluate.ts')).addOption(json())
command('resend <id>', 'send a failed write again', failedWrite).addOption(json())
command('dismiss <id>', 'remove a failed write, unsent', failedWrite).addOption(json())
command('pause', 'hold all Evals, launches and writes', pause).addOption(json())
command('resume', 'end a pause', pause).addOption(json())

program.commandsGroup('Configure and keep:')
const policy = commandsOf(program.command('policy').description('check, sync, replay or test the Policy'))
policy(
  'check [file]',
  'validate the configuration, or a draft of it',
  () => import('./commands/policy-check.ts'),
).addOption(json())
policy('sync', 'sync the allowed lists now', () => import('./commands/policy-sync.ts')).addOption(json())
policy('replay [draft]', 'show which past Decisions a draft would change', () => import('./commands/policy-replay.ts'))
  .option('--days <days>', 'how far back (default: 30)', wholeNumber(1, 366))
  .option('--limit <count>', 'how many Decisions (default: 500)', wholeNumber(1, 5000))
  .option('--no-model', 'spend no tokens: list what would need the model as unsettled')
  .addOption(json())
policy('test [file]', 'run labelled messages against the model', () => import('./commands/policy-test.ts')).addOption(
  json(),
)
command('prompts', 'print exactly what each role is sent', () => import('./commands/prompts.ts'))
  .addArgument(new Argument('[role]', 'only this one').choices(['worker', 'orchestrator']))
  .addOption(json())
command('schema', "print the configuration's JSON Schema", () => import('./commands/schema.ts'))
command('backup <file>', 'copy records, Sessions and unpublished work', () => import('./commands/backup.ts'))
  .option('--force', 'replace the file if it exists')
  .addOption(json())
command('restore <file>', 'unpack a backup into an empty state folder', () => import('./commands/restore.ts'))
  .addOption(yes())
  .addOption(json())
command('migrate', 'move a SQLite deployment to PostgreSQL, and verify it', () => import('./commands/migrate.ts'))
  .addOption(new Option('--to <database>', 'where to').choices(['postgres']).makeOptionMandatory())
  .addOption(json())
