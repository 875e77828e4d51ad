import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { setDraft, useDrafts } from '../state/drafts'
import { Age } from '../ui/Age'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { DraftBox } from '../ui/DraftBox'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { DeliveryLabel } from './Receipts'

type Prompt = AgentView['prompts'][number]

const EXPLANATIONS: Record<Prompt['delivery'], string> = {
  queued: 'It is sent once the agent is free.',
  unconfirmed: 'It may have arrived. Look at the conversation before you send it again.',
  failed: 'It did not arrive.',
}

export function HeldDialog({ agent: { name, prompts } }: { agent: AgentView }): ReactNode {
  const prefix = `held ${name} `
  // A prompt can be sent while the user is changing it. The change is then kept here.
  const edited = Object.keys(useDrafts()).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []))
  const ids = [...new Set([...prompts.map(({ id }) => id), ...edited])]
  return (
    <Dialog title={`Held prompts of ${name}`} footer={<CloseButton />}>
      {ids.map((id) => (
        <HeldPrompt key={id} agent={name} draft={prefix + id} prompt={prompts.find((each) => each.id === id)} />
      ))}
      {ids.length === 0 && <p className="muted">No prompt is waiting for {name}.</p>}
    </Dialog>
  )
}

function HeldPrompt({ agent, draft, prompt }: { agent: string; draft: string; prompt?: Prompt }): ReactNode {
  const change = useDrafts((drafts) => drafts[draft])
  const { failed, run } = useCommands()
  const text = change ?? prompt?.text ?? ''
  const settle = (command: () => Promise<Reply>) => () =>
    run(async () => {
      const reply = await command()
      if (!reply.failure) setDraft(draft, null)
      return reply
    })
  const withdraw = ({ id }: Prompt): Promise<Reply> => call('prompt withdraw', { agent, id })
  const sendAgain = async (): Promise<Reply> => {
    const told = await call('tell', { agent, text, command: prompt?.command })
    if (told.failure) return { ...told, value: null }
    return prompt ? withdraw(prompt) : told
  }

  return (
    <section className="held-prompt">
      <header className="muted">
        {prompt && <DeliveryLabel delivery={prompt.delivery} />}
        <span className="grow">
          {prompt ? EXPLANATIONS[prompt.delivery] : 'It went out before your change was saved.'}
        </span>
        {prompt && <Age since={prompt.since} />}
      </header>
      {change === undefined ? (
        <blockquote tabIndex={0}>{text}</blockquote>
      ) : (
        <DraftBox draft={draft} aria-label="Prompt" autoFocus />
      )}
      <Outcome reply={failed} />
      <div className="buttons">
        {change !== undefined && <Button onClick={() => setDraft(draft, null)}>Discard change</Button>}
        {prompt && change === undefined && (
          <>
            <Button onClick={settle(() => withdraw(prompt))}>
              {prompt.delivery === 'queued' ? 'Withdraw' : 'Dismiss'}
            </Button>
            <Button onClick={() => setDraft(draft, text)}>Edit</Button>
          </>
        )}
        {prompt?.delivery !== 'queued' ? (
          <Button onClick={settle(sendAgain)}>{prompt ? 'Send again' : 'Send as a new prompt'}</Button>
        ) : (
          change !== undefined && (
            <Button look="primary" onClick={settle(() => call('prompt edit', { agent, id: prompt.id, text }))}>
              Save
            </Button>
          )
        )}
      </div>
    </section>
  )
}
