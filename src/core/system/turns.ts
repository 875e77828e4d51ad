/** Runs tasks that share a name one after the other. Names that differ only in case are the same. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>()

  take<Result>(names: string[], task: () => Promise<Result>): Promise<Result> {
    const keys = names.map((name) => name.toLowerCase())
    const result = Promise.all(keys.flatMap((key) => this.last.get(key) ?? [])).then(task)
    const over: Promise<unknown> = Promise.allSettled([result]).then(() => {
      for (const key of keys) if (this.last.get(key) === over) this.last.delete(key)
    })
    for (const key of keys) this.last.set(key, over)
    return result
  }
}
