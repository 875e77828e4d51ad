import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { shellQuote } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { listProjects, type Project } from '../projects/project'
import { readText } from '../system/files'
import { awaitInstalled, nodeCommand } from '../system/launcher'
import { replaceFile } from '../system/replace-file'
import { guardsOf, policyFor, type Policy } from './policy'
import { clearInstalledHook, pushGuardEnvironment, pushGuardFiles } from './push'
import { FILE_TOOLS, KEPT_TOOLS, PUSH_TOOLS, SHELL_TOOLS, toolEntry } from './tools'
import { wildcardSource } from './wildcard'

const MAX_CPU_SECONDS = 300

/** Writes the files from which an agent's guards decide, and returns the variables that its program needs for them. */
export function installGuards(core: Core, agent: Agent, base: Environment): Environment {
  const { project } = agent.record
  // The orchestrator can reach them all.
  const projects = listProjects(core.config.current).filter(({ name }) => project === null || name === project)
  for (const each of projects) installPushGuard(core, each)
  installToolGuard(core, agent)
  return pushGuardEnvironment(core.home, projects, base)
}

/** Brings the present settings to agents that already run, and puts back a hook that was replaced. */
export function refreshGuards(core: Core): void {
  const attempt = (act: () => void): void => {
    try {
      act()
    } catch (error) {
      console.error(error)
    }
  }
  if (core.fleet.all.length === 0) return
  for (const project of listProjects(core.config.current)) attempt(() => installPushGuard(core, project))
  for (const agent of core.fleet.all) attempt(() => installToolGuard(core, agent))
}

function installPushGuard({ home, config, guardWatches }: Core, project: Project): void {
  const { push, protect } = guardsOf(home, config.current, project)
  for (const [path, text] of Object.entries(pushGuardFiles(home, project, push ? protect : []))) {
    mkdirSync(dirname(path), { recursive: true })
    update(path, text, (found) => clearInstalledHook(project, path, found))
    guardWatches.add(path)
  }
}

function installToolGuard({ home, config }: Core, { record, program, folder }: Agent): void {
  if (!program.guard) return
  const project = listProjects(config.current).find(({ name }) => name === record.project)
  const policy = policyFor(guardsOf(home, config.current, project), record, program, project)
  const file = join(folder, 'guard.json')
  update(file, `${JSON.stringify(policy, null, 2)}\n`)
  update(join(folder, 'guard'), guardScript(policy, file))
}

/** Scripts are read-only, so that a tool that installs git hooks does not write over one. */
function update(path: string, text: string, makeWay?: (found: string | null) => void): void {
  const found = readText(path)
  if (found === text) return
  makeWay?.(found)
  replaceFile(path, text, { mode: text.startsWith('#!') ? 0o500 : 0o600, fsync: false })
}

/** Starts Node only for a tool that some rule concerns. */
function guardScript({ ask, validators, writes, tools, disallowedTools }: Policy, file: string): string {
  const concerned = [
    ...SHELL_TOOLS,
    PUSH_TOOLS,
    ...(writes || disallowedTools.length > 0 ? FILE_TOOLS : []),
    ...[...ask, ...validators].flatMap(({ tool }) => tool ?? []),
    ...disallowedTools.map((entry) => toolEntry(entry).name),
  ]
  const granted = tools?.map(toolEntry).flatMap(({ name, detail }) => (detail === undefined ? name : [])) ?? ['*']
  const anyOf = (patterns: string[]): string => shellQuote(patterns.map(wildcardSource).join('|'))
  return `#!/bin/sh
call=$(cat) || exit
tool=\${call#*'"tool_name":"'}
tool=\${tool%%'"'*}
is() { printf '%s\\n' "$tool" | grep -qiEx -e "$1"; }
case $tool in '' | *[!A-Za-z0-9_.-]*) ;; *)
  is ${anyOf(concerned)}
  [ $? = 1 ] && ${tools ? `is ${anyOf([...granted, ...KEPT_TOOLS])} && ` : ''}exit 0
esac
${awaitInstalled('guard', 'printf %s "$call" | "$0"; exit')}
ulimit -t ${MAX_CPU_SECONDS} 2>/dev/null
unset NODE_OPTIONS
printf %s "$call" | ELECTRON_RUN_AS_NODE=1 ${nodeCommand('guard')} ${shellQuote(file)}
`
}
