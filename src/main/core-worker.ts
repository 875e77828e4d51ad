import { Worker } from 'node:worker_threads'
import { entryFile } from '../shared/node/processes'

/** Gives a function that starts the core on a worker thread, unless it is already there. */
export function coreStarter(): () => void {
  let worker: Worker | null = null
  return () => {
    worker ??= new Worker(entryFile('core'), { workerData: { kind: 'app' } })
      .on('error', console.error)
      .on('exit', () => (worker = null))
  }
}
