import { chmodSync, statSync, writeFileSync } from 'node:fs'
import writeFileAtomic, { type Options } from 'write-file-atomic'

type Wishes = Pick<Options, 'mode' | 'fsync'>

const OWNER_WRITES = 0o200

/** The library takes a short write for a whole one, and so would cut a file on a disk that is nearly full. */
function writing(text: string, wishes: Wishes): Options {
  return {
    ...wishes,
    tmpfileCreated(scratch) {
      chmodSync(scratch, statSync(scratch).mode | OWNER_WRITES)
      writeFileSync(scratch, text)
    },
  }
}

/** The file has its old text or all of the new, whatever happens. A link is followed. */
export function replaceFile(path: string, text: string, wishes: Wishes = {}): void {
  writeFileAtomic.sync(path, '', writing(text, wishes))
}

/** The same, without holding up the core while the disk is flushed. */
export function replaceFileAsync(path: string, text: string, wishes: Wishes = {}): Promise<void> {
  return writeFileAtomic(path, '', writing(text, wishes))
}
