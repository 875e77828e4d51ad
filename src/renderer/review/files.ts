import type { FileChange } from '../../shared/diff'

/** Sorts as a tree does, with folders before files. */
function rankOf(path: string): string {
  return path.replace(/[^/]+\/?/g, (part) => (part.endsWith('/') ? `0${part.slice(0, -1)}\0` : `1${part}`))
}

/** In the tree's order. A file that has not changed stays the same object, so it is not parsed or drawn again. */
export function arrangeFiles(files: FileChange[], earlier: FileChange[]): FileChange[] {
  const known = new Map(earlier.map((file) => [file.path, file]))
  const reuse = (file: FileChange): FileChange => {
    const old = known.get(file.path)
    return old && (Object.keys(file) as (keyof FileChange)[]).every((key) => old[key] === file[key]) ? old : file
  }
  return files
    .map((file) => ({ file: reuse(file), rank: rankOf(file.path) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ file }) => file)
}

/** What is on the screen. */
export interface Sight {
  files: FileChange[]
  /** A file that is added above the first would then push the others down. */
  isAtTop: boolean
}

/** The latest files, except for the stretch that the user is reading. */
export function around(latest: FileChange[], { files, isAtTop }: Sight): FileChange[] {
  const [first, last] = [files[0], files.at(-1)].map((file) => file && rankOf(file.path))
  if (!first || !last) return latest
  const above = isAtTop ? [] : latest.filter(({ path }) => rankOf(path) < first)
  return [...above, ...files, ...latest.filter(({ path }) => rankOf(path) > last)]
}

export function isSame(a: FileChange[], b: FileChange[]): boolean {
  return a.length === b.length && a.every((file, index) => file === b[index])
}

export interface TreeRow {
  name: string
  depth: number
  /** None for a folder. */
  file?: FileChange
}

/** A folder that holds only one other shares its row. */
export function treeOf(files: FileChange[], prefix = '', depth = 0): TreeRow[] {
  const groups = Map.groupBy(files, ({ path }) => /^[^/]*\/?/.exec(path.slice(prefix.length))?.[0] ?? '')
  return [...groups].flatMap(([name, own]) => {
    if (!name.endsWith('/')) return { name, depth, file: own[0] }
    const rows = treeOf(own, prefix + name, depth + 1)
    const [only, ...rest] = rows
    if (!only || only.file || rest.some((row) => row.depth === only.depth)) return [{ name, depth }, ...rows]
    return [{ name: name + only.name, depth }, ...rest.map((row) => ({ ...row, depth: row.depth - 1 }))]
  })
}
