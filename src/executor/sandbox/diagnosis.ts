import { existsSync, readFileSync } from 'node:fs'
import { Fault } from '../../domain/problem.ts'

const readSystemFile = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined)

function fixFor(cause: string, read: typeof readSystemFile): string {
  if (/dependencies not available|bridge/i.test(cause))
    return 'Run `dsh-superagent setup`, which installs what is missing'
  if (read('/.dockerenv') !== undefined || read('/run/.containerenv') !== undefined) {
    return (
      'Start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
      '--security-opt systempaths=unconfined`, so that it may make namespaces'
    )
  }
  if (read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns') === '1') {
    return `AppArmor forbids user namespaces. Allow them: ${setKernel('kernel.apparmor_restrict_unprivileged_userns=0')}`
  }
  if (read('/proc/sys/kernel/unprivileged_userns_clone') === '0') {
    return `Allow user namespaces: ${setKernel('kernel.unprivileged_userns_clone=1')}`
  }
  if (read('/proc/sys/user/max_user_namespaces') === '0') {
    return `Allow user namespaces: ${setKernel('user.max_user_namespaces=15000')}`
  }
  return 'The sandbox needs macOS, or Linux with user namespaces: `bwrap --unshare-all --ro-bind / / true` must succeed'
}

function setKernel(setting: string): string {
  return `\`echo ${setting} | sudo tee /etc/sysctl.d/60-dsh-superagent.conf && sudo sysctl --system\``
}

export function sandboxFault(cause: string, read = readSystemFile): Fault {
  return new Fault(
    `The sandbox cannot start: ${cause.trim()}`,
    `${fixFor(cause, read)}. Only on a throw-away machine, set \`executor.sandbox: none\` instead`,
  )
}
