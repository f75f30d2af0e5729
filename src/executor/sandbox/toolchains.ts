import { existsSync, globSync } from 'node:fs'
import { dirname, join } from 'node:path'

interface Toolchain {
  /** Its usual place under the home folder. */
  folder: string
  /** Moves it elsewhere. A worker has another home, so it is told the place by this name. */
  variable?: string
  /** Where the folder also holds credentials: the only parts that are shown. */
  parts?: string[]
}

const KNOWN: Toolchain[] = [
  { folder: '.nvm', variable: 'NVM_DIR' },
  { folder: '.volta', variable: 'VOLTA_HOME' },
  { folder: '.pyenv', variable: 'PYENV_ROOT' },
  { folder: '.rbenv', variable: 'RBENV_ROOT' },
  { folder: '.rustup', variable: 'RUSTUP_HOME' },
  { folder: '.asdf', variable: 'ASDF_DATA_DIR' },
  { folder: '.local/share/mise', variable: 'MISE_DATA_DIR' },
  { folder: '.local/share', parts: ['fnm', 'uv/python', 'uv/tools', 'pipx/venvs'] },
  { folder: '.local', parts: ['bin'] },
  { folder: '.cargo', parts: ['bin'] },
  { folder: '.bun', parts: ['bin'] },
  { folder: '.deno', parts: ['bin'] },
  { folder: '.sdkman', parts: ['candidates'] },
  { folder: 'go', parts: ['bin'] },
]

export interface Toolchains {
  folders: string[]
  /** What may hold a token, inside or around `folders`. */
  credentials: string[]
  env: Record<string, string>
}

export function findToolchains(home: string, hostEnv: NodeJS.ProcessEnv): Toolchains {
  const found = KNOWN.map((each) => ({
    ...each,
    root: (each.variable && hostEnv[each.variable]) || join(home, each.folder),
  })).filter(({ root }) => existsSync(root))
  const nodeBin = dirname(process.execPath)
  const npm = join(nodeBin, '../lib/node_modules')
  // It is not passed on, as a worker needs one that it can write.
  const cargoHome = hostEnv.CARGO_HOME ? [hostEnv.CARGO_HOME] : []
  const folders = [
    ...cargoHome.map((root) => join(root, 'bin')),
    ...found.flatMap(({ root, parts }) => parts?.map((part) => join(root, part)) ?? [root]),
    ...(existsSync(npm) ? [nodeBin, npm] : [process.execPath]),
  ].filter((path) => existsSync(path))
  const globalNpmrc = ['versions/node/*/etc/npmrc', 'installs/node*/*/etc/npmrc', 'node-versions/*/*/etc/npmrc']
  return {
    folders,
    credentials: [
      ...cargoHome,
      ...folders.flatMap((cwd) => globSync(globalNpmrc, { cwd }).map((file) => join(cwd, file))),
    ],
    env: Object.fromEntries(found.flatMap(({ variable, root }) => (variable ? [[variable, root]] : []))),
  }
}
