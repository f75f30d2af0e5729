#!/usr/bin/env node
// The version comes before any import: an older Node cannot parse the rest, and crashes on the SQLite driver.
// 24.14 and 25.4 are the first that can be given a proxy.
const [major, minor] = process.versions.node.split('.').map(Number)
const recent = major > 25 || minor >= { 24: 14, 25: 4 }[major]
// Help loads no command, so it is not worth a second process, let alone a download.
const onlyHelp = major >= 20 && /^(?:[a-z]+ )*(?:--help|-h|--version|-V)$/.test(process.argv.slice(2).join(' '))
// Without these V8 lets a busy service grow to over 300 MB, for a few percent of speed. It takes them only at its start,
// and a process that is replaced loses its channel to its parent.
const serves = process.argv.includes('start') && !process.channel
const heapFlags = serves ? ['--max-semi-space-size=16', '--heap-growing-percent=50'] : []

if (onlyHelp || (recent && heapFlags.every((flag) => process.execArgv.includes(flag)))) {
  await import('../dist/cli/main.js')
} else {
  const { newerNode, relaunch } = await import('./relaunch.js')
  relaunch(recent ? process.execPath : newerNode(), [...heapFlags, ...process.execArgv, ...process.argv.slice(1)])
}
