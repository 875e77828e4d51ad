import type { Finding } from '../../shared/doctor'

export function fine(check: string, detail: string): Finding {
  return { check, ok: true, detail, remedy: null }
}

/** Muster works, and would work better with the remedy. */
export function advice(check: string, detail: string, remedy: string): Finding {
  return { check, ok: true, detail, remedy }
}

export function fault(check: string, detail: string, remedy: string): Finding {
  return { check, ok: false, detail, remedy }
}
