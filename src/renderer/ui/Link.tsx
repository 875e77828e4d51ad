import type { ComponentProps, MouseEvent, ReactNode } from 'react'
import { bridge } from '../bridge'

/** Opens in the browser. With no address it is plain text. */
export function Link({ url, ...link }: { url: string | null } & ComponentProps<'a'>): ReactNode {
  if (!url) return link.children
  const open = (event: MouseEvent): void => {
    event.preventDefault()
    bridge.openLink(url)
  }
  return <a href={url} title={url} draggable={false} onClick={open} {...link} />
}
