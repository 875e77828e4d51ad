import { useState, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { describePhone, WHAT_PASSES } from '../../shared/phone'
import { call } from '../bridge'
import { useStore } from '../state/store'
import { Button } from '../ui/Button'
import { Field } from '../ui/Field'
import { Outcome } from '../ui/Outcome'
import { TextSetting } from './controls'

export function Phone(): ReactNode {
  const phone = useStore((state) => state.board.phone)
  const [token, setToken] = useState('')
  const [reply, setReply] = useState<Reply | null>(null)
  const [instruction, setInstruction] = useState<string>()
  const pair = async (): Promise<void> => {
    const paired = await call('phone pair', { token: token.trim() || undefined })
    setReply(paired)
    if (paired.failure) return
    setInstruction(paired.value?.at(-1))
    setToken('')
  }
  return (
    <>
      <p role="status" className="phone-state">
        <b>{(phone.state === 'pairing' && instruction) || describePhone(phone)}</b>
      </p>
      {phone.problem && (
        <p className="failed" role="alert">
          {phone.problem}
        </p>
      )}
      <p className="muted">While you are away, a Telegram bot of your own brings you the inbox. {WHAT_PASSES}</p>
      <Field
        label="Bot token"
        hint="From @BotFather. It is saved unencrypted to secrets.json in Muster’s home, which only you can read."
      >
        <input
          type="password"
          className="mono"
          autoComplete="off"
          placeholder={phone.bot ? `That of ${phone.bot}` : undefined}
          value={token}
          onChange={({ target }) => setToken(target.value)}
          onKeyDown={({ key }) => key === 'Enter' && void pair()}
        />
      </Field>
      <div className="settings-row">
        <Button disabled={!token.trim() && !phone.bot} onClick={() => void pair()}>
          {phone.bot ? 'Get a new code' : 'Get a code'}
        </Button>
        {phone.bot && (
          <Button onClick={() => void call('phone off', {}).then(setReply)}>Unpair and forget the token</Button>
        )}
      </div>
      <Outcome reply={reply?.failure ? reply : null} />
      <TextSetting
        label="Idle minutes until you count as away"
        hint="A locked screen counts at once."
        type="number"
        step="any"
        path="phone.awayAfter"
        value={phone.awayAfter / 60}
        toValue={(text) => Math.round(Number(text) * 60)}
      />
    </>
  )
}
