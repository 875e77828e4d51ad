import type { Environment } from '../../shared/core-protocol'
import type { Finding } from '../../shared/doctor'
import { findExecutable } from '../agents/launch'
import type { Core } from '../core'
import { programEnvironment, programFor, programNames } from '../programs/registry'
import { run, type Ran } from '../system/run'
import { advice, fault, fine } from './finding'

const OLDEST_GIT = '2.38'
const ANSWER_WITHIN_MS = 15_000

/** Null when there is no such program. */
export function ask(file: string, args: string[], env: Environment): Promise<Ran | null> {
  return run(file, args, { cwd: '/', env, timeoutMs: ANSWER_WITHIN_MS }).catch(() => null)
}

export async function checkGit(env: Environment): Promise<Finding> {
  const version = (await ask('git', ['--version'], env))?.stdout.match(/\d+(\.\d+)+/)?.[0]
  const remedy = `Install git ${OLDEST_GIT} or later.`
  if (!version) return fault('git', 'It is not on PATH.', remedy)
  const isOld = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0
  return isOld ? fault('git', `Version ${version} is too old.`, remedy) : fine('git', `Version ${version}`)
}

export function checkPrograms({ config: { current }, home }: Core, env: Environment): Promise<Finding[]> {
  const chosen = [current, current.orchestrator, ...Object.values(current.projects)].flatMap(
    ({ program }) => program ?? [],
  )
  const check = async (name: string): Promise<Finding> => {
    const problem = chosen.includes(name) ? fault : advice
    let executable: string
    try {
      executable = findExecutable(current.programs[name]?.command ?? name, home, env)
    } catch {
      const remedy = `Install it, set programs.${name}.command in config.yaml, or choose another program there.`
      return chosen.includes(name) ? fault(name, 'It is not installed.', remedy) : fine(name, 'Not installed')
    }
    const named = { program: name, command: null }
    const { login } = programFor(current, named)
    if (!login) return fine(name, executable)
    // Its output may name an account or a key, so only its exit status is used.
    const exit = (await ask(executable, login.check, programEnvironment(current, named, env)))?.exit ?? null
    if (exit === 0) return fine(name, `${executable}, logged in`)
    return problem(name, `${executable} ${exit === null ? 'does not answer' : 'is not logged in'}.`, login.remedy)
  }
  return Promise.all([...new Set([...programNames(current), ...chosen])].map(check))
}

export async function checkNotifications({ clients }: Core, env: Environment): Promise<Finding> {
  const check = 'notifications'
  const hasWindow = [...clients.all].some(({ subscription }) => subscription?.window)
  if (!hasWindow) {
    const remedy = 'Run "muster" to open it, or have a command run on events, under "on" in config.yaml.'
    return advice(check, 'The window shows them, and it is not running.', remedy)
  }
  if (process.platform !== 'linux') return fine(check, "The window posts them, if the system's settings allow it")
  const service = 'org.freedesktop.Notifications'
  const call = [`--dest=${service}`, '/org/freedesktop/Notifications', `${service}.GetServerInformation`]
  const answer = env.DBUS_SESSION_BUS_ADDRESS
    ? await ask('dbus-send', ['--session', '--print-reply', ...call], env)
    : null
  if (!answer) return advice(check, 'They could not be checked.', 'Run this on the desktop, with dbus-send installed.')
  return answer.exit === 0
    ? fine(check, 'The desktop has a notification service')
    : fault(check, 'The desktop has no notification service.', 'Install and start one, such as dunst or mako.')
}
