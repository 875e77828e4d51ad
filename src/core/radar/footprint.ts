import PQueue from 'p-queue'
import { git, gitLine, gitList, type Checkout } from '../git/git'

// The same tree on the same parents is then the same commit, and no identity needs to be set up.
const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Muster'],
    [`GIT_${who}_EMAIL`, 'muster@localhost'],
    [`GIT_${who}_DATE`, '@0 +0000'],
  ]),
) as Record<string, string>
const MAX_HUNK_FILES = 20
const MAX_HUNK_LENGTH = 4000
// git moves a file that is in a folder's way to this name.
const MOVED_ASIDE = /~[\da-f]{40,64}(_\d+)?$/
const MARKED = /^<{7} [^]*?^>{7} .*$/gm

// There may be thousands of pairs.
const line = new PQueue({ concurrency: 4 })

interface Paths {
  /** The files that it changed. */
  touched: Set<string>
  /** The folders that it removed. */
  emptied: Set<string>
  /** The folders above what it added. */
  above: Set<string>
}

/** Where a side has been since it left the base. */
export interface Footprint extends Paths {
  commit: string
  start: string
}

export function commitOf({ cwd, env }: Checkout, tree: string, parents: string[]): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', '-m', 'Snapshot', tree, ...parents.flatMap((parent) => ['-p', parent])]
  return gitLine({ cwd, env: { ...env, ...NOBODY } }, args)
}

export async function pathsBetween(checkout: Checkout, from: string, to: string): Promise<Paths> {
  const fields = await gitList(checkout, ['diff-tree', '-r', '-t', '-z', '--no-renames', from, to])
  const footprint: Paths = { touched: new Set(), emptied: new Set(), above: new Set() }
  for (let place = 0; place < fields.length; place += 2) {
    const [change = '', path = ''] = [fields[place], fields[place + 1]]
    const isFolder = change.includes('040000 ')
    if (!isFolder) footprint.touched.add(path)
    else if (change.endsWith('D')) footprint.emptied.add(path)
    if (change.endsWith('A'))
      for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1))
        footprint.above.add(path.slice(0, end))
  }
  return footprint
}

/** Beside the same file, git minds a file where the other has a folder, and a new file in a folder that was moved. */
export function mayConflict(a: Footprint, b: Footprint): boolean {
  const meets = (paths: Set<string>, others: Set<string>): boolean =>
    paths.size > others.size ? meets(others, paths) : [...paths].some((path) => others.has(path))
  const isInTheWay = ({ touched, emptied }: Footprint, { above }: Footprint): boolean =>
    meets(touched, above) || meets(emptied, above)
  return meets(a.touched, b.touched) || isInTheWay(a, b) || isInTheWay(b, a)
}

export interface Trial {
  tree: string
  files: string[]
  /** What git says of each conflict. */
  messages: { paths: string[]; text: string }[]
}

/** git's own merge, in memory. */
export async function tryMerge(repo: Checkout, a: Footprint, b: Footprint): Promise<Trial> {
  const merging = ['merge-tree', '--write-tree', '--name-only', '-z', a.commit, b.commit]
  const { exit, stdout, stderr } = await line.add(() => git(repo, merging, { expect: [0, 1], yields: true }))
  const [tree, ...fields] = stdout.split('\0')
  if (!tree) throw new Error(stderr.trim())
  const pathsIn = (count: number): string[] => [
    ...new Set(fields.splice(0, count).flatMap((path) => path.replace(MOVED_ASIDE, '') || [])),
  ]
  const listed = pathsIn(fields.indexOf('') + 1)
  const messages: Trial['messages'] = []
  while (fields.length > 1) {
    const paths = pathsIn(Number(fields.shift()))
    const [kind = '', text = ''] = fields.splice(0, 2)
    if (kind.startsWith('CONFLICT')) messages.push({ paths, text: text.trim() })
  }
  // Some conflicts of moved folders leave no file unmerged.
  const files = exit === 0 || listed.length > 0 ? listed : [...new Set(messages.flatMap(({ paths }) => paths))]
  return { tree, files, messages }
}

/** `names` stand in for the commits of the two sides. */
export function hunksOf(
  repo: Checkout,
  trial: Trial,
  files: string[],
  names: Map<string, string>,
): Promise<{ file: string; text: string }[]> {
  const hunks = files.slice(0, MAX_HUNK_FILES).map(async (file) => {
    const reading = ['cat-file', 'blob', `${trial.tree}:${file}`]
    const { stdout } = await line.add(() => git(repo, reading, { expect: 'any', maxOutput: 4_000_000 }))
    const marked = [...stdout.matchAll(MARKED)].slice(0, 10).map((found) => {
      const number = stdout.slice(0, found.index).split('\n').length
      return `Line ${number}:\n${found[0]}`
    })
    const said = trial.messages.filter(({ paths }) => paths.includes(file)).map(({ text }) => text)
    const text = (marked.length > 0 ? marked : said).join('\n\n').slice(0, MAX_HUNK_LENGTH)
    return { file, text: text.replace(/\b[\da-f]{40,64}\b/g, (commit) => names.get(commit) ?? commit) }
  })
  return Promise.all(hunks)
}
