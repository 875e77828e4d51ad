import './terminals.css'
import { useLayoutEffect, useRef, type ReactNode } from 'react'
import { store, useStore } from '../state/store'
import { showTerminal, terminalView } from './pool'
import { SearchBox } from './SearchBox'

/** The place in a pane where its terminal shows. */
export function TerminalSlot({ terminal }: { terminal: string }): ReactNode {
  const container = useRef<HTMLDivElement>(null)
  const wanted = useStore((state) => state.wanted === terminal && !state.dialog)
  const search = useStore((state) => (state.search?.terminal === terminal ? state.search : null))

  useLayoutEffect(() => (container.current ? showTerminal(terminal, container.current) : undefined), [terminal])
  useLayoutEffect(() => {
    if (!wanted) return
    terminalView(terminal).xterm.focus()
    store.setState({ wanted: null })
  }, [terminal, wanted])

  return (
    <>
      <div className="terminal-slot" ref={container} />
      {search && <SearchBox search={search} />}
    </>
  )
}
