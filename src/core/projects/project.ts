import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { ProjectView } from '../../shared/board'
import { committedSettings, type Config, type ProjectSettings, type WorktreeSettings } from '../config/schema'
import { parseYaml } from '../config/yaml'
import { didYouMean } from '../errors'
import type { GuardSettings } from '../guards/settings'
import { readText } from '../system/files'
import type { CarryLists } from '../worktrees/carry'

export interface Project extends ProjectSettings {
  name: string
}

export function expandPath(path: string, cwd: string): string {
  return resolve(
    cwd,
    path.replace(/^~(?=$|\/)/, () => homedir()),
  )
}

export function listProjects(config: Config): Project[] {
  return Object.entries(config.projects).map(([name, settings]) => ({
    ...settings,
    name,
    path: expandPath(settings.path, homedir()),
  }))
}

export function findProject(config: Config, name: string): Project {
  const projects = listProjects(config)
  const project = projects.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase())
  if (project) return project
  const names = projects.map((candidate) => candidate.name)
  throw new Error(
    `There is no project "${name}".${didYouMean(name, names)} ${names.length > 0 ? `Projects: ${names.join(', ')}.` : 'Add one with "muster project add <path>".'}`,
  )
}

/** Line endings differ between checkouts, and make no difference to what runs. */
export function fingerprint(text: string): string {
  return createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex')
}

export function projectFile(project: Project): { path: string; text: string; approved: boolean } | null {
  const path = join(project.path, 'muster.yaml')
  const text = readText(path)
  return text === null ? null : { path, text, approved: fingerprint(text) === project.approved }
}

/** The user's settings for the project win over its muster.yaml, which counts only once approved. */
export function worktreeSettingsOf(config: Config, project: Project): WorktreeSettings & CarryLists {
  const file = projectFile(project)
  const committed = file?.approved ? parseYaml(committedSettings, file.text, file.path) : {}
  return {
    setup: project.setup ?? committed.setup,
    checks: project.checks ?? committed.checks,
    link: project.link ?? committed.link ?? config.link,
    copy: project.copy ?? committed.copy ?? config.copy,
  }
}

export function approvedCopy(home: string, project: string): string {
  return join(home, 'guards', project, 'approved-muster.yaml')
}

/** A change to muster.yaml must not switch its guards off, so the approved ones hold until the next approval. */
export function committedGuards(home: string, project: Project): GuardSettings | undefined {
  const file = projectFile(project)
  const text = file && (file.approved ? file.text : readText(approvedCopy(home, project.name)))
  if (!file || !text || fingerprint(text) !== project.approved) return undefined
  return parseYaml(committedSettings, text, file.path).guards
}

export function projectView(config: Config, project: Project): ProjectView {
  const file = projectFile(project)
  return {
    name: project.name,
    path: project.path,
    base: project.base ?? null,
    github: project.github ?? null,
    trust: project.trust ?? null,
    permissionMode: project.permissionMode ?? null,
    program: project.program ?? config.program,
    model: project.model ?? config.model ?? null,
    setup: project.setup ?? null,
    checks: project.checks ?? null,
    reactions: project.reactions ?? config.reactions.enabled,
    autoMerge: project.autoMerge ?? false,
    autoCleanup: project.autoCleanup ?? true,
    reviewLoop: project.reviewLoop ?? false,
    reviewer: project.reviewer ?? config.reviewer,
    linearTeam: project.linearTeam ?? null,
    moveTickets: project.moveTickets ?? false,
    unapproved: file && !file.approved ? file.text : null,
  }
}
