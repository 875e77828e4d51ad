import { useEffect, useState, type ReactNode } from 'react'
import { allAttention, type AgentView } from '../../shared/agent'
import { canAnswer } from '../agents/describe'
import { LastLines } from '../agents/LastLines'
import { call } from '../bridge'
import { RequestParts } from '../inbox/RequestParts'
import { SUBMIT_KEY } from '../shortcuts'
import { draftOf, setDraft } from '../state/drafts'
import { closeDialog } from '../state/store'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { DraftBox } from '../ui/DraftBox'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { useQuery } from '../ui/use-query'

// A click or key that was on its way when the request appeared must not answer it.
const ARMED_AFTER_MS = 600
const SCREEN_LINES = 60

/** Answers the dialog that was open when this one opened. Another takes its place only when the user asks for it. */
export function AnswerDialog({ agent }: { agent: AgentView }): ReactNode {
  // A dialog's id changes with each key in its terminal, which the board hears of later than `status` does.
  const fresh = useQuery('status', { agents: [agent.name] }, agent)?.value?.[0]
  const [pinned, pin] = useState<AgentView | null>(null)
  if (!pinned && fresh) pin(canAnswer(fresh) ? fresh : agent)
  const [shown, current] = [pinned ?? agent, fresh ?? agent]
  return <Request key={shown.dialog} agent={current} shown={shown} showCurrent={() => pin(current)} />
}

function Request(props: { agent: AgentView; shown: AgentView; showCurrent: () => void }): ReactNode {
  const { agent, shown, showCurrent } = props
  const { name, dialog } = shown
  const [request] = allAttention(shown)
  const { busy, failed, run } = useCommands()
  const [armed, setArmed] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMED_AFTER_MS)
    return () => clearTimeout(timer)
  }, [])

  const isQuestion = request?.reason === 'question'
  const isCurrent = dialog !== null && agent.dialog === dialog
  // The whole request can be known a moment after its dialog.
  const [whole, setWhole] = useState(shown.request)
  if (!whole && isCurrent && agent.request) setWhole(agent.request)
  const disabled = !armed || !isCurrent || busy
  const draft = `answer ${name}`
  const answer = async (words: string): Promise<void> => {
    if (disabled) return
    const isStillShown = await run(async () => {
      const reply = await call('answer', { agent: name, answer: words, dialog, request: whole?.id })
      if (isQuestion && !reply.failure) setDraft(draft, null)
      return reply
    })
    if (isStillShown) closeDialog()
  }

  return (
    <Dialog
      wide
      title={isQuestion ? `${name} asks` : `${name} needs permission`}
      onSubmit={() => isQuestion && void answer(draftOf(draft).trim())}
      footer={
        <>
          <div className="changed" role="status">
            {!isCurrent && !busy && (
              <>
                {canAnswer(agent) && <Button onClick={showCurrent}>Show the new one</Button>}
                <span className="attention">This dialog is no longer open.</span>
              </>
            )}
          </div>
          <CloseButton label="Cancel" />
          {isQuestion ? (
            <button className="button primary" disabled={disabled}>
              Answer
            </button>
          ) : (
            <>
              <Button disabled={disabled} onClick={() => answer('deny')}>
                Deny
              </Button>
              <Button look="primary" disabled={disabled} onClick={() => answer('allow')}>
                Allow once
              </Button>
            </>
          )}
        </>
      }
      after={failed && <Outcome reply={failed} />}
    >
      <p className={`request ${isQuestion ? '' : 'mono'}`}>{request?.detail}</p>
      <div className="request-screen">
        {whole && !isQuestion ? (
          <RequestParts request={whole} />
        ) : (
          isCurrent && <LastLines agent={agent} lines={SCREEN_LINES} />
        )}
      </div>
      {isQuestion && (
        <DraftBox
          data-first
          required
          draft={draft}
          className="short"
          aria-label="Answer"
          placeholder={`An option, its number, or your own words. ${SUBMIT_KEY} answers.`}
        />
      )}
    </Dialog>
  )
}
