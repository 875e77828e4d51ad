import { z } from 'zod'
import { describePhone, WHAT_PASSES } from '../../shared/phone'
import { CODE_MINUTES } from '../phone/pairing'
import { TELEGRAM } from '../services/tokens'
import { command } from './command'
import * as field from './fields'

const CHECK_SECONDS = 20

export const phoneCommands = {
  'phone pair': command({
    description: 'Get a one-time code that pairs your Telegram account with a bot of your own',
    input: z
      .strictObject({ token: field.token, tokenCommand: field.tokenCommand })
      .refine(({ token, tokenCommand }) => !token || !tokenCommand, 'Give a token or a command, not both'),
    callers: 'user',
    hosts: 'here',
    prints: 'text',
    async run({ phone, services: { tokens } }, { token, tokenCommand }, call) {
      tokens.forget(TELEGRAM)
      const printed = tokenCommand && (await tokens.fromCommand(tokenCommand, await tokens.environment(TELEGRAM)))
      const bot = await phone.botOf(token ?? printed ?? (await tokens.get(TELEGRAM)), call.within(CHECK_SECONDS))
      if (token ?? tokenCommand) tokens.keep(TELEGRAM, { token, tokenCommand }, call.note)
      const code = phone.pair(bot)
      return [
        WHAT_PASSES,
        '',
        `To pair, send ${code} to ${bot.name} within ${CODE_MINUTES} minutes, or open https://t.me/${bot.name.slice(1)}?start=${code}`,
      ]
    },
  }),

  'phone status': command({
    description: 'Show whether a phone is paired, and whether Telegram answers',
    input: z.strictObject({}),
    callers: 'user',
    hosts: 'here',
    readOnly: true,
    prints: 'phone',
    run: ({ phone }) => phone.view,
  }),

  'phone off': command({
    description: "Unpair the phone, and forget the bot's token",
    input: z.strictObject({}),
    callers: 'user',
    hosts: 'here',
    prints: 'text',
    run({ phone, services: { tokens } }, _input, call) {
      phone.off()
      tokens.keep(TELEGRAM, {}, call.note)
      return `${describePhone(phone.view)} What was sent stays in Telegram until you delete the chat.`
    },
  }),
}
