import { rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import type { TestProject } from 'vitest/node'
import { commandSpecs } from '../../src/core/commands/specs'
import type { CommandSpec } from '../../src/shared/core-protocol'
import { linkSystemPrograms } from './system-programs'

declare module 'vitest' {
  interface ProvidedContext {
    specs: CommandSpec[]
  }
}

/** What would be slow to make for each test. */
export function setup(project: TestProject): () => void {
  const folder = linkSystemPrograms(tmpdir())
  project.provide('specs', commandSpecs())
  process.env.MUSTER_TEST_SYSTEM = folder
  return () => rmSync(folder, { recursive: true })
}
