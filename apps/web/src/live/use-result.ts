import { useEffect, useState } from 'preact/hooks'

export interface Loading<Result> {
  result?: Result
  failure?: unknown
  /** Loads it again. The last result stays until the next one is here. */
  reload(): void
}

/** Loads something when it is first shown, and again whenever one of `inputs` changes. A late result is dropped. */
export function useResult<Result>(load: (signal: AbortSignal) => Promise<Result>, inputs: unknown[]): Loading<Result> {
  const [state, setState] = useState<Omit<Loading<Result>, 'reload'>>({})
  const [round, setRound] = useState(0)
  useEffect(() => {
    const loading = new AbortController()
    setState(({ result }) => ({ result }))
    load(loading.signal).then(
      (result) => loading.signal.aborted || setState({ result }),
      (failure) => loading.signal.aborted || setState({ failure }),
    )
    return () => loading.abort()
  }, [round, ...inputs])
  return { ...state, reload: () => setRound(round + 1) }
}
