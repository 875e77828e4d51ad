import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { gitList, listIgnored, type Checkout } from '../git/git'

// Only tools write to folders of these names.
const MADE_BY_TOOLS = new Set([
  'node_modules',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.turbo',
  '.parcel-cache',
  '.gradle',
  '.tox',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
])

// These names could hold anything, so they count only beside a file that says what builds them.
const BUILT_FROM = new Map([
  ['dist', ['package.json', 'pyproject.toml']],
  ['build', ['package.json', 'pyproject.toml', 'CMakeLists.txt', 'build.gradle', 'build.gradle.kts']],
  ['target', ['Cargo.toml', 'pom.xml']],
])

/** The folders that git ignores and a build makes again. git follows no link, and lists none as a folder. */
export async function findRebuildable(checkout: Checkout): Promise<string[]> {
  const ignored = await listIgnored(checkout)
  const has = (...parts: string[]): boolean => existsSync(join(checkout.cwd, ...parts))
  const candidates = ignored
    .filter((path) => path.endsWith('/') && !has(path, '.git'))
    .map((path) => path.slice(0, -1))
    .filter(
      (path) =>
        MADE_BY_TOOLS.has(basename(path)) || BUILT_FROM.get(basename(path))?.some((file) => has(dirname(path), file)),
    )
  if (candidates.length === 0) return []
  // The listing also has folders that merely hold nothing but ignored files.
  return gitList(checkout, ['check-ignore', '-z', '--stdin'], { input: candidates.join('\0'), expect: [0, 1] })
}
