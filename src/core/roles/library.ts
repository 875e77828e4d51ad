import { mkdirSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Environment } from '../../shared/core-protocol'
import type { Definition } from '../../shared/teams'
import { messageOf, oneLine } from '../../shared/text'
import type { ConfigFile } from '../config/config-file'
import { name as safeName } from '../config/schema'
import { didYouMean, UsageError } from '../errors'
import { claudeFolder } from '../programs/claude/own-settings'
import { programNames } from '../programs/registry'
import { fingerprint, type Project } from '../projects/project'
import { readText } from '../system/files'
import { replaceFile } from '../system/replace-file'

const MAX_FILE_BYTES = 1_000_000

/** Roles and teams are found, approved and saved alike. */
export interface Kind<Value extends { name: string; description: string }> {
  noun: 'role' | 'team'
  extensions: [string, ...string[]]
  /** Below the project's folder, and below Claude Code's own. */
  inProject: string
  inClaude: string[]
  parse(text: string, path: string): Value
  powersOf(value: Value, programs: string[], hidden: Value | null): string[]
}

export interface Place {
  home: string
  config: ConfigFile
  project: Project | undefined
  env: Environment
}

type Named = { name: string; description: string }
type Found<Value> = Definition & { value: Value | null }

/** Of two with one name, that of the project wins, then Muster's, Claude Code's, and the shipped one. */
export function listDefinitions<Value extends Named>(kind: Kind<Value>, place: Place): Found<Value>[] {
  const { home, project, env } = place
  const claude = claudeFolder(env)
  const folders: [Definition['source'], string][] = [
    ['shipped', join(__dirname, `../../resources/${kind.noun}s`)],
    ...kind.inClaude.map((folder): ['user', string] => ['user', join(claude, folder)]),
    ['muster', join(home, `${kind.noun}s`)],
  ]
  // From the main checkout, which an agent in a worktree cannot change.
  if (project) folders.push(['project', join(project.path, kind.inProject)])
  const patterns = kind.extensions.map((extension) => `**/*.${extension}`)
  const found = new Map<string, Found<Value>>()
  for (const [source, cwd] of folders) {
    const paths = globSync(patterns, { cwd, absolute: true, caseSensitiveMatch: false, deep: 4 }).sort()
    // All are read first, so that none of a folder hides what another of it replaces.
    for (const each of paths.map((path) => read(kind, place, source, path, found)))
      found.set(each.name.toLowerCase(), each)
  }
  return [...found.values()].sort((a, b) => a.name.localeCompare(b.name))
}

function read<Value extends Named>(
  kind: Kind<Value>,
  { config, project }: Place,
  source: Definition['source'],
  path: string,
  earlier: Map<string, Found<Value>>,
): Found<Value> {
  let text = ''
  try {
    const stat = statSync(path)
    if (!stat.isFile()) throw new Error(`${path} is not a file.`)
    if (stat.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than ${MAX_FILE_BYTES} bytes.`)
    text = readText(path) ?? ''
    const value = kind.parse(text, path)
    const isTrusted =
      source !== 'project' || project?.approvedFiles?.[`${kind.noun} ${value.name}`] === fingerprint(text)
    const powers = kind.powersOf(
      value,
      programNames(config.current),
      earlier.get(value.name.toLowerCase())?.value ?? null,
    )
    // Any file of the user's would do as a brief, and so be sent to the model.
    const real = realpathSync(path)
    if (!isTrusted && project && !real.startsWith(realpathSync(project.path) + sep)) powers.push(`is a link to ${real}`)
    const unapproved = isTrusted ? null : powers.join(', ') || null
    return {
      name: value.name,
      description: oneLine(value.description),
      source,
      path,
      text,
      problem: null,
      unapproved,
      value,
    }
  } catch (error) {
    // It still hides those of the same name, whose limits may be looser.
    const name = /^name: *["']?([\w.-]+)/im.exec(text)?.[1] ?? basename(path).replace(/\.\w+$/, '')
    return { name, description: '', source, path, text, problem: messageOf(error), unapproved: null, value: null }
  }
}

export function findDefinition<Value extends Named>(kind: Kind<Value>, place: Place, name: string): Found<Value> {
  const all = listDefinitions(kind, place)
  const found = all.find((each) => each.name.toLowerCase() === name.toLowerCase())
  if (found) return found
  const names = all.map((each) => each.name)
  throw new Error(`There is no ${kind.noun} "${name}".${didYouMean(name, names)} There are: ${names.join(', ')}.`)
}

/** One that is fit for use. */
export function getDefinition<Value extends Named>(
  kind: Kind<Value>,
  place: Place,
  name: string,
): Value & { path: string } {
  const { value, path, problem, unapproved } = findDefinition(kind, place, name)
  if (!value) throw new Error(problem ?? '')
  if (!unapproved) return { ...value, path }
  throw new Error(
    `${path} ${unapproved}. Read it, then run "muster ${kind.noun} approve ${place.project?.name} ${value.name}".`,
  )
}

/** The text as it is now, or only if it is still `seen`. */
export function approveDefinition<Value extends Named>(
  kind: Kind<Value>,
  place: Place,
  name: string,
  seen?: string,
): void {
  const found = findDefinition(kind, place, name)
  if (seen !== undefined && seen !== found.text)
    throw new Error(`${found.path} has changed since you read it. Read it again.`)
  if (found.problem) throw new Error(found.problem)
  if (found.unapproved && place.project)
    place.config.edit(['projects', place.project.name, 'approvedFiles'], {
      [`${kind.noun} ${found.name}`]: fingerprint(found.text),
    })
}

/** In its own file. A new or a shipped one goes to Muster's home. `before` is the text that the edit began with. */
export function saveDefinition<Value extends Named>(
  kind: Kind<Value>,
  place: Place,
  name: string,
  text: string,
  before?: string,
): Definition {
  const known = listDefinitions(kind, place).find((each) => each.name.toLowerCase() === name.toLowerCase())
  if (before !== undefined && before !== (known?.text ?? ''))
    throw new Error(
      before ? `${known?.path} has changed since you opened it.` : `There is a ${kind.noun} ${name} already.`,
    )
  if (!known && !safeName.safeParse(name).success) throw new UsageError('name: Use letters, digits, ".", "_" and "-".')
  const isOwn = known !== undefined && known.source !== 'shipped'
  const path = isOwn ? known.path : join(place.home, `${kind.noun}s`, `${name}.${kind.extensions[0]}`)
  const value = kind.parse(text, path)
  if (!isOwn && value.name.toLowerCase() !== name.toLowerCase())
    throw new UsageError(`The text names ${value.name}, not ${name}.`)
  mkdirSync(dirname(path), { recursive: true })
  replaceFile(path, text)
  return described(findDefinition(kind, place, value.name))
}

export function described<Value>(found: Found<Value>): Definition {
  const { value: _, ...definition } = found
  return definition
}
