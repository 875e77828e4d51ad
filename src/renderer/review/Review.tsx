import './review.css'
import { ArrowRight, Code, Columns2, FileDiff, Globe } from 'lucide-react'
import { useCallback, useEffect, useMemo, useRef, type KeyboardEvent, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { FileChange } from '../../shared/diff'
import { Evidence } from '../foresight/Evidence'
import { SUBMIT_KEY } from '../shortcuts'
import { arrange, openView, store, useAgent } from '../state/store'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Hints } from '../ui/Hints'
import { IconButton } from '../ui/IconButton'
import { useCommands } from '../ui/use-commands'
import { ViewFrame } from '../ui/ViewFrame'
import { CommentBox } from './CommentBox'
import { place } from './comments'
import { DiffBody, type Keys } from './DiffBody'
import { LineCounts } from './FileHeader'
import { forgetAllBut, useKept, useNotes, useWantedComment } from './notes'
import { openDevServer, openInEditor } from './open'
import { sendComments } from './send'
import { useDiff, useEarlierLook } from './use-diff'
import { sightOf, type Viewer } from './use-reader'

const MOVES = /^(j|k|arrow.+|page.+)$/i
const HINTS = {
  'J K': 'File',
  '↑ ↓': 'Line',
  C: 'Comment',
  V: 'Viewed',
  E: 'Editor',
  N: 'Next agent',
  [SUBMIT_KEY]: 'Send',
}

export function Review({ agent: name }: { agent: string }): ReactNode {
  const agent = useAgent(name)
  useEffect(() => forgetAllBut(store.getState().board.agents), [])
  if (agent) return <AgentReview agent={agent} />
  return (
    <ViewFrame title={`Changes of ${name}`}>
      <Empty
        icon={FileDiff}
        title={`${name} is archived`}
        text="Restore it from the archive to review its work. Your unsent comments are kept."
      />
    </ViewFrame>
  )
}

function AgentReview({ agent }: { agent: AgentView }): ReactNode {
  const viewer: Viewer = useRef(null)
  const bodyKeys = useRef<Keys>({})
  const look = useEarlierLook(agent.name)
  const isSplit = useKept((kept) => kept.isSplit)
  const isSinceLook = useKept((kept) => kept.isSinceLook) && look !== null
  const since = isSinceLook || look === undefined ? look : null
  const { latest, files, isBehind, problem, catchUp } = useDiff(agent.name, since, (shown) => sightOf(viewer, shown))
  const { comments, viewed } = useNotes(agent)
  const isViewed = useCallback((file: FileChange) => viewed[file.path] === file.content, [viewed])
  const placed = useMemo(() => comments.map((each) => place(each, fileAt(files, each.path))), [comments, files])
  const written = comments.filter(({ text }) => text.trim())
  const strays = latest || problem ? placed.filter(({ comment }) => !fileAt(files, comment.path)?.hunks) : []
  const { busy, failed, run } = useCommands()

  // The agent knows its files as they are now, whatever is held on the screen.
  const send = (): unknown =>
    written.length > 0 &&
    run(() =>
      sendComments(
        agent,
        written.map((each) => place(each, fileAt(latest?.files ?? [], each.path))),
      ),
    )
  const showSinceLook = (isOn: boolean): unknown => useKept.setState({ isSinceLook: isOn })
  const toggleSplit = (): unknown => useKept.setState({ isSplit: !isSplit })
  const keys: Keys = {
    n: (isShifted) => stepAgent(agent, isShifted ? -1 : 1),
    l: () => look && showSinceLook(!isSinceLook),
    s: toggleSplit,
    u: catchUp,
    e: () => openInEditor(agent),
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.defaultPrevented || event.altKey || event.target instanceof HTMLTextAreaElement) return
    const isSend = event.key === 'Enter' && !event.repeat
    const act =
      event.ctrlKey || event.metaKey ? isSend && send : { ...keys, ...bodyKeys.current }[event.key.toLowerCase()]
    if (!act) return
    event.preventDefault()
    // The first letters of a comment whose box is still being drawn are no commands.
    if (useWantedComment.getState()) return
    // Held down, V would mark files that nobody has seen. It may still be down from the inbox.
    if (!event.repeat || MOVES.test(event.key)) act(event.shiftKey)
  }
  // The keyboard must not be lost with a button or a file that has gone.
  useEffect(() => {
    if (document.activeElement === document.body) focusDiff()
  })

  const sum = (part: 'additions' | 'deletions'): number => files.reduce((total, file) => total + file[part], 0)
  const tools = (
    <>
      <div className="review-scope" role="group" aria-label="What to compare with">
        <button aria-pressed={!isSinceLook} title="Against its base (L)" onClick={() => showSinceLook(false)}>
          All
        </button>
        <button
          aria-pressed={isSinceLook}
          disabled={!look}
          title={look ? 'Since you last opened this view (L)' : 'This is your first look'}
          onClick={() => showSinceLook(true)}
        >
          Since last look
        </button>
      </div>
      <span className="grow" />
      <IconButton icon={Columns2} label="Split view" shortcut="S" aria-pressed={isSplit} onClick={toggleSplit} />
      <IconButton icon={Code} label="Open the worktree in the editor" onClick={() => void openInEditor(agent)} />
      <IconButton icon={Globe} label="Open its dev server" onClick={() => void openDevServer(agent)} />
      <IconButton icon={ArrowRight} label="Review the next agent" shortcut="N" onClick={() => stepAgent(agent, 1)} />
    </>
  )
  const trouble = failed?.failure?.message ?? (files.length > 0 && problem)
  return (
    <ViewFrame title={`Changes of ${agent.name}`} tools={tools} onKeyDown={onKeyDown}>
      {/* What is known of the work as a whole, such as the results of checks, belongs in this strip. */}
      {latest && files.length > 0 && (
        <div className="review-summary">
          <span>{`${count(files.length, 'file')} ${isSinceLook ? 'since your last look' : `against ${latest.base}`}`}</span>
          <LineCounts additions={sum('additions')} deletions={sum('deletions')} />
          <span className="muted">{`${files.filter(isViewed).length} viewed`}</span>
          <span className="cut grow muted">{agent.summary}</span>
          <span role="status">
            {isBehind && (
              <Button onClick={catchUp}>
                Show new edits <kbd>U</kbd>
              </Button>
            )}
          </span>
        </div>
      )}
      {latest && (files.length > 0 || agent.proof) && <Evidence agent={agent} tree={latest.tree} />}
      {latest && files.length > 0 ? (
        <DiffBody agent={agent} files={files} placed={placed} isViewed={isViewed} viewer={viewer} keysRef={bodyKeys} />
      ) : problem ? (
        <Empty icon={FileDiff} title="The diff cannot be shown" text={problem}>
          <Button look="primary" onClick={() => openInEditor(agent)}>
            Open in the editor
          </Button>
        </Empty>
      ) : !latest ? (
        <div className="review-loading faint">Comparing…</div>
      ) : isSinceLook ? (
        <Empty
          icon={FileDiff}
          title="Nothing new since your last look"
          text={`New edits appear here as ${agent.name} makes them.`}
        >
          <Button look="primary" onClick={() => showSinceLook(false)}>
            Show all changes
          </Button>
        </Empty>
      ) : (
        <Empty
          icon={FileDiff}
          title={`No changes against ${latest.base}`}
          text={`Edits appear here as ${agent.name} makes them.`}
        >
          <Button look="primary" onClick={() => stepAgent(agent, 1)}>
            Review the next agent
          </Button>
        </Empty>
      )}
      {strays.length > 0 && (
        <div className="review-strays">
          {strays.map((each) => (
            <CommentBox key={each.comment.id} agent={agent} placed={each} showsPath onDone={focusDiff} />
          ))}
        </div>
      )}
      {trouble && (
        <p className="review-trouble failed" role="alert">
          {trouble}
        </p>
      )}
      <div className="review-foot">
        <Hints keys={HINTS} />
        <Button
          look={written.length > 0 ? 'primary' : undefined}
          disabled={written.length === 0}
          aria-disabled={busy || undefined}
          onClick={send}
        >
          {written.length > 0 ? `Send ${count(written.length, 'comment')}` : 'Send comments'}
        </Button>
      </div>
    </ViewFrame>
  )
}

const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`

const fileAt = (files: FileChange[], path: string): FileChange | undefined => files.find((file) => file.path === path)

function focusDiff(): void {
  ;(document.querySelector<HTMLElement>('.review-code') ?? document.querySelector<HTMLElement>('.view'))?.focus()
}

function stepAgent({ name }: AgentView, by: number): void {
  const names = store
    .getState()
    .panes.flatMap(({ agent, isShell }) => (!isShell && (!agent.duty || agent.name === name) ? agent.name : []))
  const next = names.at((names.indexOf(name) + by) % names.length) ?? name
  arrange({ selected: next })
  openView({ kind: 'review', agent: next })
}
