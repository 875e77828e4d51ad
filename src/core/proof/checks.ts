import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Config } from '../config/schema'
import { findProject, worktreeSettingsOf } from '../projects/project'
import { parseJson, readText } from '../system/files'

const SCRIPTS = ['test', 'lint', 'typecheck', 'build']
const MANAGERS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' }
const packageFile = z.object({ scripts: z.record(z.string(), z.string()) })

/** What the repository's own files suggest. Nothing runs until the user has chosen it. */
export function suggestChecks(folder: string): Record<string, string> {
  const has = (file: string): boolean => existsSync(join(folder, file))
  const text = (file: string): string => readText(join(folder, file)) ?? ''
  const scripts = parseJson(packageFile, text('package.json'))?.scripts ?? {}
  const manager = Object.entries(MANAGERS).find(([lock]) => has(lock))?.[1] ?? 'npm'
  const python = has('uv.lock') ? 'uv run ' : has('poetry.lock') ? 'poetry run ' : ''
  const ofScripts = SCRIPTS.filter((name) => scripts[name] && !scripts[name].includes('no test specified'))
  const ofMake = SCRIPTS.filter((name) => new RegExp(`^${name}:(?!=)`, 'm').test(text('Makefile')))
  return {
    ...(has('go.mod') && { test: 'go test ./...', lint: 'go vet ./...' }),
    ...(has('Cargo.toml') && { test: 'cargo test' }),
    ...((has('pytest.ini') || text('pyproject.toml').includes('pytest')) && { test: `${python}pytest` }),
    ...((has('ruff.toml') || text('pyproject.toml').includes('ruff')) && { lint: `${python}ruff check` }),
    ...Object.fromEntries(ofMake.map((name) => [name, `make ${name}`])),
    ...Object.fromEntries(ofScripts.map((name) => [name, `${manager} run ${name}`])),
  }
}

type ByProject = Map<string, { editedAt?: number; checks: Record<string, string> }>
const named = new WeakMap<Config, ByProject>()

/** Asked at every change of an agent, so muster.yaml is read again only after an approval or an edit. */
export function checksOf(config: Config, name: string | null): Record<string, string> {
  const settings = config.projects[name ?? '']
  if (!name || !settings?.approved || settings.checks) return settings?.checks ?? {}
  const project = findProject(config, name)
  const editedAt = statSync(join(project.path, 'muster.yaml'), { throwIfNoEntry: false })?.ctimeMs
  const byProject: ByProject = named.get(config) ?? new Map()
  const known = byProject.get(name)
  if (known && known.editedAt === editedAt) return known.checks
  const { checks = {} } = worktreeSettingsOf(config, project)
  named.set(config, byProject.set(name, { editedAt, checks }))
  return checks
}
