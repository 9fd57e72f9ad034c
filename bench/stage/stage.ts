type Stoppable = { stop(): Promise<unknown> }

/** What a row has started. */
export type Stage = {
  own<T extends Stoppable>(starting: T | Promise<T>): Promise<T>
  /** Stops it all, the latest first. */
  stop(): Promise<void>
}

export function createStage(): Stage {
  const owned: Stoppable[] = []
  return {
    async own(starting) {
      const started = await starting
      owned.push(started)
      return started
    },
    async stop() {
      for (const started of owned.splice(0).reverse()) await started.stop().catch(console.error)
    },
  }
}
