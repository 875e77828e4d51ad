import { lstatSync, readlinkSync } from 'node:fs'
import { dirname, isAbsolute, join, relative } from 'node:path'
import picomatch from 'picomatch'
import { effectOf, operands, patchedFiles } from './effects'
import type { Policy } from './policy'
import { runs, type ToolCall, type Verdict } from './rules'
import { pathOf, wordsIn, type Argument, type Step } from './shell'
import { FILE_TOOLS } from './tools'

const DEVICES = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/
const MAX_LINKS = 40

export function checkWrites(policy: Policy, call: ToolCall, steps: Step[]): Verdict[] {
  const { writes, worktree, role } = policy
  if (!writes) return []
  const limit =
    writes.length > 0 ? `The role ${role} may write only ${writes.join(', ')}` : `The role ${role} is read-only`
  const refuse = (what: string): Verdict[] => [{ decision: 'deny', reason: `${limit}, so it may not ${what}.` }]

  const change = (files: Argument[], cwd: string | null, globs = writes): Verdict[] =>
    files.flatMap((file) => {
      const path = pathOf(file, cwd)
      if (!path) return refuse(`change ${file.value}, whose place Muster cannot tell`)
      if (DEVICES.test(path)) return []
      const real = realPath(path)
      const isAllowed = isListed(globs, within(worktree, real)) || isIn(policy.writable, real)
      return isAllowed
        ? []
        : refuse(`change ${real === realPath(worktree) ? 'the whole worktree' : (within(worktree, real) ?? real)}`)
    })

  if (FILE_TOOLS.includes(call.tool_name)) return change(filesOf(call), call.cwd)
  return steps.flatMap((step): Verdict[] => {
    const effect = policy.harmless.some((command) => runs({ command }, step)) ? [] : effectOf(step)
    if (effect === 'commits') return writes.length > 0 ? [] : refuse('change branches, commits or PRs')
    if (effect === 'folders') return change(operands(step.args), step.cwd, writes.length > 0 ? ['**'] : [])
    if (effect !== 'unknown') return change(effect, step.cwd)
    const command = wordsIn(step).slice(0, 3).join(' ')
    const reason = `${limit}, and Muster cannot tell what "${command}" changes (guards.harmless in config.yaml lists exceptions).`
    return policy.isSandboxed ? [] : [{ decision: 'ask', reason }]
  })
}

/** Whether a file tool would change nothing but the folders that any role may write. */
export function staysInWritable({ writable }: Policy, call: ToolCall): boolean {
  return filesOf(call).every((file) => isIn(writable, realPath(pathOf(file, call.cwd) ?? '/')))
}

function isIn(folders: string[], real: string): boolean {
  return folders.some((folder) => within(folder, real))
}

function filesOf({ tool_name: tool, tool_input: input }: ToolCall): Argument[] {
  const path = input.file_path ?? input.notebook_path
  const files = typeof path === 'string' ? [{ value: path, isKnown: true }] : patchedFiles(String(input.command))
  if (files.length === 0) throw new Error(`${tool} names no file`)
  // A program may drop "link/.." before the system can follow it.
  return files.flatMap((file) => [file, { ...file, value: join(file.value) }])
}

/** A folder's name stands for all that is in it, and "!" makes an exception. */
function isListed(globs: string[], path: string | null): boolean {
  if (!path || /(^|\/)\.git(\/|$)/i.test(path)) return false
  const matches = (glob: string): boolean => {
    const bare = glob.replace(/^!?(\.?\/)?|\/$/g, '')
    return picomatch.isMatch(path, bare && bare !== '.' ? [bare, `${bare}/**`] : '**', { dot: true })
  }
  const hits = globs.filter(matches)
  return hits.length > 0 && !hits.some((glob) => glob.startsWith('!'))
}

function within(folder: string, real: string): string | null {
  const path = relative(realPath(folder), real)
  return /^\.\.(\/|$)/.test(path) ? null : path || '.'
}

/** Where a write would land. Unlike realpath it takes files that are not there yet, and links to them. */
function realPath(path: string, links = 0): string {
  if (links > MAX_LINKS) throw new Error(`${path} is a loop of links`)
  return path.split('/').reduce((folder, name) => {
    const next = join(folder, name)
    if (!lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) return next
    const target = readlinkSync(next)
    return realPath(isAbsolute(target) ? target : `${dirname(next)}/${target}`, links + 1)
  }, '/')
}
