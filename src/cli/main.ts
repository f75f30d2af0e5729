import { program } from './program.ts'

// Set by whoever starts this command as a child that must not outlive it: the launcher, and the demo.
if (process.env.SUPERAGENT_END_WITH_PARENT) {
  delete process.env.SUPERAGENT_END_WITH_PARENT
  const end = () => process.kill(process.pid, 'SIGKILL')
  if (!process.connected) end()
  process.once('disconnect', end)
  process.channel?.unref()
}

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
  process.exit()
})

try {
  await program.parseAsync()
} catch (error) {
  const { reportFailure } = await import('./failure.ts')
  process.exitCode = reportFailure(error)
}
