#!/usr/bin/env node
// The version comes before any import: an older Node cannot parse the rest, and crashes on the SQLite driver.
// 24.14 and 25.4 are the first that can be given a proxy.
const [major, minor] = process.versions.node.split('.').map(Number)
const recent = major > 25 || minor >= { 24: 14, 25: 4 }[major]
// Help loads no command, so it is not worth a second process, let alone a download.
const onlyHelp = major >= 20 && /^(?:[a-z]+ )*(?:--help|-h|--version|-V)$/.test(process.argv.slice(2).join(' '))
if (recent || onlyHelp) await import('../dist/cli/main.js')
else (await import('./newer-node.js')).runOnNewerNode(process.argv.slice(1))
