import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { Diff, FileChange } from '../../shared/diff'
import { call } from '../bridge'
import { around, arrangeFiles, isSame, type Sight } from './files'

const POLL_MS = 1500
// In a repository where git is slow, it is left to rest this many times as long as it has worked.
const REST = 4

type Latest = Diff & { files: FileChange[] }

interface Following {
  /** Null until the first reply. */
  latest: Latest | null
  /** As `latest`, but those on the screen stay as they are until `catchUp`. */
  files: FileChange[]
  isBehind: boolean
  problem: string | null
  catchUp: () => void
}

/** The look before this one, which this one replaces in the core. Undefined until it is known. */
export function useEarlierLook(agent: string): string | null | undefined {
  const [look, setLook] = useState<string | null>()
  useEffect(() => void call('looked', { agent }).then(({ value }) => setLook(value)), [agent])
  return look
}

/** Follows an agent's diff from a look, or with null from its base. It waits while `since` is undefined. */
export function useDiff(
  agent: string,
  since: string | null | undefined,
  sight: (files: FileChange[]) => Sight,
): Following {
  const [{ latest, files }, setShown] = useState<Pick<Following, 'latest' | 'files'>>({ latest: null, files: [] })
  const [problem, setProblem] = useState<string | null>(null)
  const held = useRef(files)
  const receive = useEffectEvent((diff: Latest, isFirst: boolean) => {
    const next = isFirst ? diff.files : around(diff.files, sight(files))
    if (diff !== latest || !isSame(next, files)) setShown({ latest: diff, files: next })
  })

  useEffect(() => {
    if (since === undefined) return undefined
    let [isOn, timer] = [true, 0]
    const ask = async (last: Latest | null): Promise<void> => {
      const began = performance.now()
      const reply =
        document.hidden && last
          ? null
          : await call('diff-files', { agent, since: since ?? undefined, known: last?.version })
      if (!isOn) return
      if (reply) setProblem(reply.failure?.message ?? null)
      const value = reply?.value
      const diff = value?.files
        ? { ...value, files: arrangeFiles(value.files, [...(last?.files ?? []), ...held.current]) }
        : last
      if (diff) receive(diff, !last)
      timer = window.setTimeout(() => void ask(diff), Math.max(POLL_MS, REST * (performance.now() - began)))
    }
    void ask(null)
    return () => {
      isOn = false
      clearTimeout(timer)
    }
  }, [agent, since])

  const isBehind = latest !== null && !isSame(files, latest.files)
  useEffect(() => {
    held.current = files
    // Edits that are held back have not been looked at.
    if (latest && !isBehind) void call('looked', { agent, start: latest.start, tree: latest.tree })
  }, [agent, latest, files, isBehind])
  return { latest, files, isBehind, problem, catchUp: () => latest && setShown({ latest, files: latest.files }) }
}
