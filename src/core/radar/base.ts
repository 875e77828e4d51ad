import { join } from 'node:path'
import { baseRefs, fetchRef } from '../git/base'
import { checkoutAt, isAncestor, type Checkout } from '../git/git'
import { remembered } from '../git/remembered'
import type { Project } from '../projects/project'
import { listFolder } from '../system/files'
import { loginEnvironment } from '../system/login-shell'
import { sharedFolder } from '../worktrees/registration'

/** `tip` is the remote's base, unless the local one has all of it. `remote` is unset where none has that branch. */
export function baseOf(repo: Checkout, base: string): Promise<{ tip?: string; remote?: string }> {
  const shared = sharedFolder(repo.cwd) ?? repo.cwd
  const remotes = listFolder(join(shared, 'refs/remotes')).map((remote) => `refs/remotes/${remote}/${base}`)
  const files = ['packed-refs', 'reftable/tables.list', `refs/heads/${base}`, ...remotes].map((file) =>
    join(shared, file),
  )
  return remembered(['tip', repo.cwd, base], files, async () => {
    const refs = await baseRefs(repo, base)
    const local = refs.get(`refs/heads/${base}`)
    const remote = local?.remote || 'origin'
    const theirs = refs.get(`refs/remotes/${remote}/${base}`)?.commit
    if (!theirs) return { tip: local?.commit }
    return { remote, tip: local && (await isAncestor(repo, theirs, local.commit)) ? local.commit : theirs }
  })
}

/** By repository. */
const fetches = new Map<string, { at: number; done: Promise<void> }>()

/** Others push to the base too. A fetch that began within `freshForMs` will do, and its failure stands too. */
export async function fetchBase({ path, base }: Project, freshForMs = 0): Promise<void> {
  if (!base) return
  const { remote } = await baseOf(checkoutAt(path), base)
  if (!remote) return
  const last = fetches.get(path)
  if (last && Math.abs(Date.now() - last.at) < freshForMs) return last.done
  const done = loginEnvironment().then(async (env) => {
    await fetchRef({ cwd: path, env }, remote, `refs/heads/${base}`, `refs/remotes/${remote}/${base}`)
  })
  fetches.set(path, { at: Date.now(), done })
  return done
}
