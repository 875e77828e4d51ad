import './welcome.css'
import { Check, RotateCw } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import { perform } from '../actions'
import { call } from '../bridge'
import { hasModifier } from '../key-meaning'
import { IS_MAC, SUBMIT_KEY } from '../shortcuts'
import { draftOf, setDraft } from '../state/drafts'
import { goTo, isHere, openDialog, report, store, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { DraftBox } from '../ui/DraftBox'
import { IconButton } from '../ui/IconButton'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { useQuery } from '../ui/use-query'

/** In place of the terminals while there is no agent: three steps to the first one. */
export function Welcome(): ReactNode {
  const project = useStore((state) => state.board.projects.findLast(({ name }) => isHere(state, name)))
  return (
    <div className="welcome">
      <h2>{project ? 'Put an agent to work' : 'Welcome to Muster'}</h2>
      <p className="muted">Each agent gets its own branch, worktree and terminal. Muster calls you when it must.</p>
      <ol>
        <ProgramStep />
        <Step number={2} title="Add a repository" isDone={project !== undefined}>
          {project ? (
            <p className="cut muted">
              <b>{project.name}</b> <span className="mono">{project.path}</span>
            </p>
          ) : (
            <div className="welcome-row">
              <Button look="primary" autoFocus onClick={() => perform('addProject')}>
                Add a project
              </Button>
              <span className="muted">or drop a folder on this window.</span>
            </div>
          )}
        </Step>
        <Step number={3} title="Say what to do" isDone={false}>
          {project && <FirstPrompt project={project} />}
        </Step>
      </ol>
    </div>
  )
}

function Step(props: { number: number; title: string; isDone: boolean; children: ReactNode }): ReactNode {
  return (
    <li>
      <span className="welcome-number" data-done={props.isDone}>
        {props.isDone ? <Check size={12} role="img" aria-label="Done" /> : props.number}
      </span>
      <h3>{props.title}</h3>
      {props.children}
    </li>
  )
}

function ProgramStep(): ReactNode {
  const [looks, setLooks] = useState(0)
  const revision = useStore((state) => state.board.revision)
  const programs = useQuery('programs', {}, looks)?.value
  const usual = useQuery('config get', {}, revision)?.value?.settings.program
  const installed = programs?.filter(({ path }) => path) ?? []
  const chosen = installed.find(({ name }) => name === usual)
  const choose = async (name: string): Promise<unknown> =>
    report(await call('config set', { key: 'program', value: JSON.stringify(name) }))
  // Only Muster's own default gives way: any other is the user's choice.
  const substitute = usual === 'claude' && !chosen ? installed[0]?.name : undefined
  useEffect(() => void (substitute && choose(substitute)), [substitute])
  return (
    <Step number={1} title="Choose a program" isDone={chosen !== undefined && !chosen.remedy}>
      <div className="welcome-row">
        <div className="welcome-row" role="radiogroup" aria-label="Installed programs">
          {installed.map(({ name }) => (
            <label key={name} className="button">
              <input type="radio" name="usual" checked={name === usual} onChange={() => void choose(name)} />
              {name}
            </label>
          ))}
        </div>
        {!programs && <span className="muted">Looking for installed programs…</span>}
        {programs && installed.length === 0 && (
          <span className="attention">
            None was found. Install Claude Code, Codex, Gemini CLI or OpenCode, then look again.
          </span>
        )}
        {programs && <IconButton icon={RotateCw} label="Look again" onClick={() => setLooks(looks + 1)} />}
      </div>
      {chosen?.remedy && (
        <p className="attention">
          {chosen.status} {chosen.remedy}
        </p>
      )}
    </Step>
  )
}

function FirstPrompt({ project }: { project: ProjectView }): ReactNode {
  const { busy, failed, run } = useCommands()
  const isCovered = useStore((state) => state.dialog !== null)
  const moreOptions = (): void => openDialog({ kind: 'spawn', project: project.name })
  const start = (): unknown =>
    project.trust === null
      ? moreOptions()
      : run(async () => {
          const reply = await call('spawn', { project: project.name, prompt: draftOf('spawn') })
          const [agent] = reply.value ?? []
          if (agent) setDraft('spawn', null)
          if (agent && !store.getState().dialog) goTo(agent.name)
          return reply
        })
  return (
    <>
      <DraftBox
        // It takes the keyboard again once the project's questions are answered.
        key={`${isCovered}`}
        autoFocus={!isCovered}
        draft="spawn"
        aria-label="First task"
        placeholder={`What should it do in ${project.name}? ${SUBMIT_KEY} starts it.`}
        onKeyDown={(event) => event.key === 'Enter' && hasModifier(event, IS_MAC) && !event.repeat && start()}
      />
      <div className="welcome-row">
        <Button look="primary" aria-disabled={busy} onClick={start}>
          Start
        </Button>
        <Button onClick={moreOptions}>More options…</Button>
        <Button onClick={() => perform('issues')}>From issues…</Button>
      </div>
      <Outcome reply={failed} />
    </>
  )
}
