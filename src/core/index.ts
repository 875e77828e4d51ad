import { isMainThread } from 'node:worker_threads'
import { serve } from './serve'

// The app runs this file as a worker thread. Anything else runs it as a process in the background.
serve(isMainThread ? 'background' : 'app').catch((error: unknown) => {
  console.error(error)
  process.exit(1)
})
