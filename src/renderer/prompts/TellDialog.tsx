import './prompts.css'
import { useState, type ReactNode } from 'react'
import { SUBMIT_KEY } from '../shortcuts'
import { draftOf, setDraft } from '../state/drafts'
import { useStore } from '../state/store'
import { Check } from '../ui/Check'
import { CloseButton, Dialog } from '../ui/Dialog'
import { DraftBox } from '../ui/DraftBox'
import { Receipts } from './Receipts'
import { recipientChoices } from './recipients'
import { send, TELL_DRAFT, useSendings } from './send'

export function TellDialog({ named, to: chosen }: { named: string[]; to?: string }): ReactNode {
  const projects = useStore((state) => state.board.projects)
  const choices = recipientChoices(named, projects)
  const sendings = useSendings()
  const [command, setCommand] = useState(false)

  const submit = (form: FormData): void => {
    const to = choices.find(({ label }) => label === form.get('to'))
    const text = command ? draftOf(TELL_DRAFT).trim() : draftOf(TELL_DRAFT)
    if (!to || !text.trim()) return
    setDraft(TELL_DRAFT, null)
    void send(to.label, { ...to.filter, text, command, interrupt: form.has('interrupt'), wait: form.has('wait') })
  }

  return (
    <Dialog
      title="Send a prompt"
      onSubmit={submit}
      footer={
        <>
          <CloseButton />
          <button className="button primary">{command ? 'Send command' : 'Send'}</button>
        </>
      }
      after={sendings.map((sending) => (
        <Receipts key={sending.id} sending={sending} />
      ))}
    >
      <label className="recipients">
        <span className="muted">To</span>
        <select name="to" aria-label="To" defaultValue={chosen}>
          {choices.map(({ label }) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      </label>
      <DraftBox
        data-first
        draft={TELL_DRAFT}
        aria-label="Prompt"
        className={command ? 'mono' : undefined}
        placeholder={command ? '/compact' : `A busy agent gets it when its turn ends. ${SUBMIT_KEY} sends it.`}
      />
      <div className="checks">
        <Check name="interrupt" label="Interrupt the turn" />
        <Check name="wait" label="Wait for replies" />
        <Check label="Slash command" checked={command} onChange={() => setCommand(!command)} />
      </div>
    </Dialog>
  )
}
