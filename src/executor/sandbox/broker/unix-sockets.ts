// What keeps a worker in when it may make Unix sockets, as the library then applies no filter at all.

import { readFileSync, realpathSync } from 'node:fs'
import { constants } from 'node:os'

/** The numbers by which the kernel knows each processor and its system calls. */
const PROCESSORS: Record<string, { audit: number; socket: number; clone: number; unshare: number }> = {
  x64: { audit: 0xc000003e, socket: 41, clone: 56, unshare: 272 },
  arm64: { audit: 0xc00000b7, socket: 198, clone: 220, unshare: 97 },
}
const [IO_URING_SETUP, CLONE3, X32_CALLS] = [425, 435, 0x40000000]
const [AF_VSOCK, CLONE_NEWUSER] = [40, 0x10000000]
/** Places in the kernel's description of a call. */
const [CALL, PROCESSOR, FIRST_ARGUMENT] = [0, 4, 16]
const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06]

/** A jump skips `yes` or `no` instructions. */
type Instruction = [code: number, operand: number, yes?: number, no?: number]

const allow: Instruction = [RETURN, 0x7fff0000]
const failWith = (errno: number): Instruction => [RETURN, 0x00050000 | errno]
const when = (test: number, operand: number, ...then: Instruction[]): Instruction[] => [
  [test, operand, 0, then.length],
  ...then,
]

/**
 * A seccomp program that refuses VM sockets, which no network namespace holds in, and new user namespaces, in which
 * mounts could be undone. io_uring and clone3 hide their arguments from it; programs fall back when they are absent.
 */
export function seccompFilter(): Buffer {
  const processor = PROCESSORS[process.arch]
  if (!processor) throw new Error(`executor.allowUnixSockets cannot be had on ${process.arch}`)
  const [refuse, absent] = [failWith(constants.errno.EPERM), failWith(constants.errno.ENOSYS)]
  const refuseArgument = (call: number, test: number, operand: number) =>
    when(IF_EQUAL, call, [LOAD, FIRST_ARGUMENT], ...when(test, operand, refuse), allow)
  const program: Instruction[] = [
    [LOAD, PROCESSOR],
    [IF_EQUAL, processor.audit, 1, 0],
    absent,
    [LOAD, CALL],
    ...when(IF_AT_LEAST, X32_CALLS, absent),
    ...when(IF_EQUAL, IO_URING_SETUP, absent),
    ...when(IF_EQUAL, CLONE3, absent),
    ...refuseArgument(processor.socket, IF_EQUAL, AF_VSOCK),
    ...refuseArgument(processor.clone, IF_ANY_BIT, CLONE_NEWUSER),
    ...refuseArgument(processor.unshare, IF_ANY_BIT, CLONE_NEWUSER),
    allow,
  ]
  const words = program.flatMap(([code, operand, yes = 0, no = 0]) => [code | (yes << 16) | (no << 24), operand])
  return Buffer.from(Uint32Array.from(words).buffer)
}

/** The host's sockets that are open now inside these folders, such as Nix's. A read-only mount does not shut them. */
export function socketsIn(folders: string[]): string[] {
  const bound = new Set(readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm))
  return [...bound]
    .flatMap((path) => {
      try {
        return realpathSync(path)
      } catch {
        return []
      }
    })
    .filter((path) => folders.some((folder) => path.startsWith(`${folder}/`)))
}
