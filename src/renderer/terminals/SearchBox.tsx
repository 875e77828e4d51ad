import type { ISearchOptions, ISearchResultChangeEvent } from '@xterm/addon-search'
import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { focusSelected } from '../state/store'
import { IconButton } from '../ui/IconButton'
import { terminalView } from './pool'

const OPTIONS: ISearchOptions = {
  decorations: {
    matchBorder: '#8a8f9c',
    matchOverviewRuler: '#8a8f9c',
    activeMatchBorder: '#5b82f5',
    activeMatchColorOverviewRuler: '#5b82f5',
  },
}

export function SearchBox({ search }: { search: { terminal: string } }): ReactNode {
  const { search: addon, scrollback } = useMemo(() => terminalView(search.terminal), [search.terminal])
  const input = useRef<HTMLInputElement>(null)
  const [text, setText] = useState('')
  const [result, setResult] = useState<ISearchResultChangeEvent | null>(null)

  useEffect(() => input.current?.select(), [search])
  useEffect(() => {
    const listener = addon.onDidChangeResults(setResult)
    return () => {
      listener.dispose()
      addon.clearDecorations()
    }
  }, [addon])

  const older = (term = text): void => scrollback.load(() => addon.findPrevious(term, OPTIONS))
  const newer = (): void => scrollback.load(() => addon.findNext(text, OPTIONS))
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape') focusSelected()
    else if (event.key === 'Enter' && event.shiftKey) newer()
    else if (event.key === 'Enter') older()
  }

  return (
    <search className="search-box overlay">
      <input
        ref={input}
        aria-label="Find"
        placeholder="Find"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value)
          older(target.value)
        }}
      />
      <output>{text && result && describeResult(result)}</output>
      <IconButton icon={ChevronUp} label="Older match" onClick={() => older()} />
      <IconButton icon={ChevronDown} label="Newer match" onClick={newer} />
      <IconButton icon={X} label="Close search" onClick={focusSelected} />
    </search>
  )
}

function describeResult({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (resultCount === 0) return 'No match'
  // The addon stops counting at its limit.
  return resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`
}
