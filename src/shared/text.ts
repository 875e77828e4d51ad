/** Makes outside text safe to show in a row, a notification or a terminal. */
export function oneLine(text: string, limit = 300): string {
  const flat = text
    .slice(0, limit * 8)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim()
  const characters = Array.from(flat)
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : flat
}

// All that draws nothing, looks like a space or reorders its neighbours, but for the selector that colours an emoji.
const UNSEEN =
  /(?![ \n\t]|(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu

/** For text that the user decides on, which must read as what it is. */
export function spellOut(text: string): string {
  return text.replace(UNSEEN, (each) => `<U+${each.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`)
}

const AGE_UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
] as const

export function formatAge(since: string, now: number): string {
  const elapsed = now - Date.parse(since)
  const unit = AGE_UNITS.find(([, length]) => elapsed >= length)
  return unit ? `${Math.floor(elapsed / unit[1])}${unit[0]}` : 'now'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB']
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1)
  const amount = bytes / 1000 ** power
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${units[power]}`
}

export function formatUsd(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`
}

export function formatWeekdayTime(at: string): string {
  return new Date(at).toLocaleString([], { weekday: 'short', hour: 'numeric', minute: '2-digit' })
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`
}
