/** Keeps a program from taking a prompt for a command. Programs trim plain spaces and drop invisible ones, but not this blank. */
export function asWords(prompt: string): string {
  return /^\s*(\/|(exit|quit|:w?q!?)\s*$)/i.test(prompt) ? `\u2800${prompt}` : prompt
}
