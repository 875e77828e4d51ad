const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu
const COMMAND = /^\s*(\/|(exit|quit|:w?q!?)\s*$)/i

/** Keeps a program from taking a prompt for a command. Programs trim plain spaces and drop invisible ones, but not this blank. */
export function asWords(prompt: string): string {
  const seen = prompt.replace(INVISIBLE, '')
  const hidesShellCommand = seen.startsWith('!') && !prompt.startsWith('!')
  return COMMAND.test(seen) || hidesShellCommand ? `\u2800${prompt}` : prompt
}
