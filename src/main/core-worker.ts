import { Worker } from 'node:worker_threads'
import { entryFile } from '../shared/node/processes'
import { typedAt } from '../shared/node/typing'

// V8 would let new objects take 48 MB between collections, and keep that room.
const resourceLimits = { maxYoungGenerationSizeMb: 3 }

/** The core on a worker thread. It ends by itself when it is stopped, or when another core keeps the home. */
export class CoreWorker {
  private running: Promise<void> | null = null

  start(): void {
    this.running ??= new Promise((resolve) => {
      new Worker(entryFile('core'), { workerData: { typedAt }, resourceLimits })
        .on('error', console.error)
        .on('exit', () => {
          this.running = null
          resolve()
        })
    })
  }

  async ended(): Promise<void> {
    await this.running
  }
}
