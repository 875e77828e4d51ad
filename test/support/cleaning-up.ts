const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Like `finally`, but also for Ctrl+C. Agents are made to outlive whoever started them, so they must be stopped. */
export async function cleaningUp<Value>(cleanUp: () => Promise<void>, work: () => Promise<Value>): Promise<Value> {
  let cleaning: Promise<void> | undefined
  const interrupt = (): void => {
    cleaning ??= cleanUp().finally(() => process.exit(130))
  }
  for (const signal of SIGNALS) process.on(signal, interrupt)
  try {
    return await work()
  } finally {
    await (cleaning ??= cleanUp())
    for (const signal of SIGNALS) process.off(signal, interrupt)
  }
}
