#!/usr/bin/env node
// The version comes before any import: an older Node cannot parse the rest, and crashes on the SQLite driver.
if (Number.parseInt(process.versions.node) >= 24) await import('../dist/cli/main.js')
else await (await import('./newer-node.js')).runOnNewerNode(process.argv.slice(1))
