/** One result of `muster doctor`. */
export interface Finding {
  check: string
  /** False for a fault. Something that is only worth tidying is `ok`, and has a remedy. */
  ok: boolean
  detail: string
  remedy: string | null
}
