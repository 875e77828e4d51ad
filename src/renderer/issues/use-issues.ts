import { useEffect, useState } from 'react'
import type { Reply } from '../../shared/core-protocol'
import type { IssueView } from '../../shared/pulls'
import { call } from '../bridge'
import { useQuery } from '../ui/use-query'
import { choicesFor, typedKeys, type Choice } from './choices'

// Each search is a request to GitHub and Linear, so it waits for a pause in the typing.
const SEARCH_DELAY_MS = 300

/** The latest issues are filtered at once. A search for older ones adds to the end, where it moves no row. */
export function useIssues(project: string, text: string): { choices: Choice[]; reply: Reply | null } {
  const reply = useQuery('issues', { project })
  const [found, setFound] = useState({ search: '', issues: [] as IssueView[] })
  const search = typedKeys(text).length > 0 ? '' : text.trim()
  useEffect(() => {
    let isLatest = true
    const ask = async (): Promise<void> => {
      const { value } = await call('issues', { project, search })
      if (isLatest) setFound({ search, issues: value ?? [] })
    }
    const timer = search ? setTimeout(() => void ask(), SEARCH_DELAY_MS) : undefined
    return () => {
      isLatest = false
      clearTimeout(timer)
    }
  }, [project, search])
  return { reply, choices: choicesFor(text, reply?.value ?? [], found.search === search ? found.issues : []) }
}
