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

interface FoundProgram {
  name: string
  path: string | null
  status: string
  /** Null when it is ready for use. */
  remedy: string | null
}

function chosenPrograms({ config: { current } }: Core): string[] {
  return [current, current.orchestrator, ...Object.values(current.projects)].flatMap(({ program }) => program ?? [])
}

export function findPrograms(core: Core, env: Environment): Promise<FoundProgram[]> {
  const { current } = core.config
  const find = async (name: string): Promise<FoundProgram> => {
    let path: string
    try {
      path = findExecutable(current.programs[name]?.command ?? name, core.home, env)
    } catch {
      const remedy = `Install it, set programs.${name}.command in config.yaml, or choose another program there.`
      return { name, path: null, status: 'It is not installed.', remedy }
    }
    const named = { program: name, command: null }
    const { login } = programFor(current, named)
    if (!login) return { name, path, status: path, remedy: null }
    // Its output may name an account or a key, so only its exit status is used.
    const exit = (await ask(path, login.check, programEnvironment(current, named, env)))?.exit ?? null
    if (exit === 0) return { name, path, status: `${path}, logged in`, remedy: null }
    return {
      name,
      path,
      status: `${path} ${exit === null ? 'does not answer' : 'is not logged in'}.`,
      remedy: login.remedy,
    }
  }
  return Promise.all([...new Set([...programNames(current), ...chosenPrograms(core)])].map(find))
}

export async function checkPrograms(core: Core, env: Environment): Promise<Finding[]> {
  const chosen = chosenPrograms(core)
  return (await findPrograms(core, env)).map(({ name, path, status, remedy }) => {
    if (!remedy) return fine(name, status)
    if (chosen.includes(name)) return fault(name, status, remedy)
    return path ? advice(name, status, remedy) : fine(name, 'Not installed')
  })
}
