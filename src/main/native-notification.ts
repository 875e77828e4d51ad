import { Notification, shell } from 'electron'
import type { Notice } from './notifier'

/** The function that it gives holds on to the notification, which would otherwise be collected and lose its click. */
export function postNotification({ title, body, onClick }: Notice, sound: boolean): () => void {
  const notification = new Notification({
    title,
    silent: !sound,
    body: process.platform === 'linux' ? escapeMarkup(body) : body,
  })
  notification.on('click', onClick).show()
  // There Electron asks the notification server for no sound, so the desktop's alert stands in.
  if (sound && process.platform === 'linux') shell.beep()
  return () => notification.close()
}

function escapeMarkup(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
