import { addAbortListener } from 'node:events'
import { createReadStream, createWriteStream } from 'node:fs'
import { mkdir, mkdtempDisposable, realpath } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Folder } from '../executor/directory/folder.ts'
import type { Job, Running } from '../executor/sandbox/job.ts'
import { tailOf } from '../executor/sandbox/outcome.ts'
import type { Sandbox } from '../executor/sandbox/sandbox.ts'

const ATTEMPTS = 3
/** A worker's git settings, or a pipe among its files, could keep git waiting for ever. */
const LONGEST_MINUTES = 10
const ERROR_CHARACTERS = 500
/** GNU tar's status when a file changed as it was read. */
const CHANGED = 1

/** Git's objects come after its refs, so that a commit made meanwhile leaves no ref without its objects. */
const PACK = String.raw`
cd "$1"
git -C work -c core.quotePath=false ls-files --others --ignored --exclude-standard --directory 2>/dev/null |
  sed 's|/$||; s|[][*?\\]|\\&|g; s|^|./work/|' >"$HOME/ignored"
entries() { [ ! -d "$1" ] || find "$@" -print0; }
{
  entries ./home -mindepth 1 -maxdepth 1 ! -name tmp ! -name .cache ! -name .npm ! -name .pnpm-store \
    ! -name .cargo ! -name .gradle ! -name .m2 ! -name go
  entries ./work -mindepth 1 -maxdepth 1 ! '(' -name .git -type d ')'
  entries ./work/.git -mindepth 1 -maxdepth 1 ! -name objects ! -name '*.lock'
  entries ./work/.git -mindepth 1 -maxdepth 1 -name objects
} | tar -cf - -X "$HOME/ignored" --null -T -`

const UNPACK = 'cd "$1"; exec tar -xf - --no-same-owner'

async function runScript(
  sandbox: Sandbox,
  script: string,
  { root }: Folder,
  paths: Pick<Job, 'readable' | 'writable'>,
  connect: (running: Running) => Promise<void>,
): Promise<{ code: number; late: boolean; errors: string }> {
  await using scratch = await mkdtempDisposable(join(await realpath(tmpdir()), 'superagent-'))
  const place = {
    cwd: scratch.path,
    home: scratch.path,
    allow: [],
    env: { GIT_CEILING_DIRECTORIES: root, TAR_OPTIONS: '--sparse' },
  }
  const running = await sandbox.spawn({ command: ['sh', '-ec', script, 'sh', root], ...place, ...paths })
  await using cleanUp = new AsyncDisposableStack()
  cleanUp.defer(() => running.kill())
  const errors = tailOf(running.stderr, ERROR_CHARACTERS)
  const late = AbortSignal.timeout(LONGEST_MINUTES * 60_000)
  cleanUp.use(addAbortListener(late, () => void running.kill()))
  await connect(running)
  const code = await running.exited
  return {
    code,
    late: late.aborted,
    errors: late.aborted ? `It took over ${LONGEST_MINUTES} minutes` : errors().trim(),
  }
}

/**
 * Saves a Ticket's directory, less what git ignores, and its Session as a tar file. That happens in the sandbox,
 * where a worker's links and git settings reach nothing else. Answers with what could not be read, if anything.
 */
export async function packWorkerFiles(sandbox: Sandbox, folder: Folder, file: string): Promise<string | undefined> {
  const save = ({ stdin, stdout }: Running) => (stdin.end(), pipeline(stdout, createWriteStream(file)))
  for (let attempt = 1; ; attempt++) {
    const { code, late, errors } = await runScript(
      sandbox,
      PACK,
      folder,
      { readable: [folder.work, folder.home] },
      save,
    )
    if (code === 0) return undefined
    if (late || attempt === ATTEMPTS) return code === CHANGED && /changed|removed/.test(errors) ? undefined : errors
  }
}

export async function unpackWorkerFiles(sandbox: Sandbox, folder: Folder, file: string): Promise<void> {
  const writable = [folder.work, folder.home]
  for (const path of writable) await mkdir(path, { recursive: true })
  // tar may leave before the padding at the end is written, and says itself if anything is wrong.
  const feed = ({ stdin, stdout }: Running) => (
    stdout.resume(),
    pipeline(createReadStream(file), stdin).catch(() => {})
  )
  const { code, errors } = await runScript(sandbox, UNPACK, folder, { writable }, feed)
  if (code !== 0) throw new Error(`A Ticket's directory could not be unpacked: ${errors}`)
}
