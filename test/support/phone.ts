import { expect, onTestFinished } from 'vitest'
import type { PhoneView } from '../../src/shared/phone'
import { outputOf, type Sandbox } from './sandbox'
import { askCore } from './shortcut'
import { BOT_TOKEN, startTelegram, type BotMessage } from './telegram'

/** A test Telegram that this home uses. */
export async function withTelegram(sandbox: Sandbox) {
  const telegram = await startTelegram()
  onTestFinished(() => {
    telegram.close()
    expect(telegram.offences).toEqual([])
  })
  await sandbox.json('config', 'set', 'phone.apiUrl', telegram.url)
  /** Waits for the bot's message that has this text. */
  const message = async (text: string | RegExp) => {
    const find = () =>
      telegram.messages.findLast((each) => (typeof text === 'string' ? each.text.includes(text) : text.test(each.text)))
    await expect.poll(() => (find() ? 'sent' : telegram.messages)).toBe('sent')
    return find() as BotMessage
  }
  const newCode = async () => {
    const said = outputOf(await sandbox.musterWith({ input: BOT_TOKEN }, 'phone', 'pair', '--token', '-'))
    return /start=(\d+)/.exec(said)?.[1] ?? ''
  }
  const pair = async () => {
    telegram.write(`/start ${await newCode()}`)
    await message('pass through Telegram')
  }
  const status = async () => (await askCore(sandbox, 'phone status', {}))?.value as PhoneView | undefined
  return { ...telegram, message, newCode, pair, status }
}
