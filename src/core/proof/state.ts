import type { Evidence, Proof } from '../../shared/foresight'
import type { Knowledge } from '../attention/knowledge'

/** A result holds for the files that it was taken on, and for no others. */
export function proofOf({ latest: { proof, tree } }: Knowledge, isRunning: boolean): Proof | null {
  if (isRunning) return { state: 'running', failing: [], doubts: 0 }
  if (!proof) return null
  const failing = proof.results.flatMap(({ name, passed }) => (passed ? [] : name))
  const state = !proof.trees.includes(tree?.id ?? '') ? 'changed' : failing.length > 0 ? 'failed' : 'verified'
  return { state, failing, doubts: proof.doubts.length }
}

export function evidenceOf(knowledge: Knowledge, isRunning: boolean): Evidence {
  const { trees = [], at, results = [], doubts = [] } = knowledge.latest.proof ?? {}
  const state = proofOf(knowledge, isRunning)?.state ?? null
  return { state, tree: trees[0] ?? null, at: at ? new Date(at).toISOString() : null, results, doubts }
}
