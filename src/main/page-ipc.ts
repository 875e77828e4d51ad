import type { IpcMainEvent, IpcMainInvokeEvent, WebContents } from 'electron'
import type { z } from 'zod'
import type { PageMessages, PageRequests } from '../shared/bridge'
import { MESSAGE_ARGUMENTS, REQUEST_ARGUMENTS } from './page-schemas'

/** Serves the bridge to this page's top frame alone, and only for arguments of the right shape. */
export function servePage(page: WebContents, handlers: PageRequests & PageMessages): void {
  const dispatch = (name: string, schema: z.ZodType<unknown[]>) => {
    const handler = handlers[name as keyof typeof handlers]
    return (event: IpcMainEvent | IpcMainInvokeEvent, args: unknown[]): unknown => {
      if (event.senderFrame !== page.mainFrame) throw new Error(`"${name}" did not come from Muster's page.`)
      return Reflect.apply(handler, handlers, schema.parse(args))
    }
  }
  for (const [name, schema] of Object.entries(REQUEST_ARGUMENTS)) {
    const run = dispatch(name, schema)
    page.ipc.handle(name, (event, ...args: unknown[]) => run(event, args))
  }
  for (const [name, schema] of Object.entries(MESSAGE_ARGUMENTS)) {
    const run = dispatch(name, schema)
    page.ipc.on(name, (event, ...args: unknown[]) => {
      try {
        run(event, args)
      } catch (error) {
        console.error(`The page's "${name}" was dropped.`, error)
      }
    })
  }
}
