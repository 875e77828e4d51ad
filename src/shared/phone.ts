/** How the link to the user's phone stands. */
export interface PhoneView {
  state: 'off' | 'pairing' | 'paired'
  /** As @name. */
  bot: string | null
  /** The Telegram account that the bot obeys. */
  account: string | null
  /** Why messages do not get through, or why a pairing ended, with the remedy. */
  problem: string | null
  /** Idle seconds until the user counts as away. */
  awayAfter: number
}

export const NO_PHONE: PhoneView = { state: 'off', bot: null, account: null, problem: null, awayAfter: 180 }

export const WHAT_PASSES =
  "Names of agents and projects, commands and edits that await permission, agents' questions and last messages, PRs, " +
  'tasks, the screens that you ask for and all that you write to the bot pass through Telegram, which can read them. ' +
  'Whoever has your Telegram account can then run commands on this machine.'

export function describePhone({ state, bot, account }: PhoneView): string {
  if (state === 'off') return 'No phone is paired.'
  return state === 'pairing' ? `${bot} waits for the code.` : `Paired with ${account}, through ${bot}.`
}
