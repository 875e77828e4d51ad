import { create } from 'zustand'
import type { CommandInput } from '../../core/commands/table'
import type { Receipt } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { oneLine } from '../../shared/text'
import { call } from '../bridge'
import { draftOf, setDraft } from '../state/drafts'
import { openDialog, store } from '../state/store'

export const TELL_DRAFT = 'tell'
const SENDINGS_KEPT = 10

export interface Sending {
  id: string
  to: string
  input: CommandInput<'broadcast'>
  /** Null while it is under way. */
  reply: Reply<Receipt[]> | null
}

/** The latest prompts from the prompt box, newest first. Their receipts may come long after the box has closed. */
export const useSendings = create<Sending[]>(() => [])

export async function send(to: string, input: Sending['input']): Promise<void> {
  const sending: Sending = { id: crypto.randomUUID(), to, input, reply: null }
  useSendings.setState((all) => [sending, ...all.filter(({ reply }, age) => !reply || age < SENDINGS_KEPT - 1)], true)
  const reply = await call('broadcast', input)
  useSendings.setState((all) => all.map((each) => (each === sending ? { ...sending, reply } : each)), true)

  const reachedAnyone = reply.value?.some(({ delivery }) => delivery !== 'failed')
  if (!reachedAnyone) setDraft(TELL_DRAFT, [input.text, draftOf(TELL_DRAFT)].filter(Boolean).join('\n\n'))
  if (store.getState().dialog?.kind === 'tell' || (reachedAnyone && !reply.failure && !input.wait)) return
  const outcome = !reachedAnyone ? 'Nobody got' : input.wait ? 'The replies are in for' : 'Not all got'
  store.setState({
    notice: {
      failure: reply.failure,
      notes: [`${outcome} “${oneLine(input.text, 60)}”`],
      offer: { label: 'Show', run: () => openDialog({ kind: 'tell', named: input.agents ?? [], to }) },
    },
  })
}
