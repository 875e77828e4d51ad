/** `hours` is as 22:00-08:00, in local time. The start is in it and the end is not. */
export function isQuiet(hours: string | undefined, now: Date): boolean {
  const [start, end] = (hours?.split('-') ?? []).map((time) => {
    const [hour = 0, minute = 0] = time.split(':').map(Number)
    return hour * 60 + minute
  })
  if (start === undefined || end === undefined) return false
  const minute = now.getHours() * 60 + now.getMinutes()
  return start <= end ? minute >= start && minute < end : minute >= start || minute < end
}
