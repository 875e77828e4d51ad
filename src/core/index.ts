import { isMainThread } from 'node:worker_threads'
import { CANNOT_START } from '../shared/node/processes'
import { Disconnected } from '../shared/node/rpc'
import { messageOf } from '../shared/text'
import { serve } from './serve'

// The app runs this file as a worker thread. Anything else runs it as a process in the background.
serve(isMainThread ? 'background' : 'app').catch((error: unknown) => {
  console.error(error)
  // The next core would find another pty host.
  if (error instanceof Disconnected) process.exit(1)
  console.error(`The core cannot start: ${messageOf(error).replaceAll('\n', ' ')}`)
  process.exit(CANNOT_START)
})
