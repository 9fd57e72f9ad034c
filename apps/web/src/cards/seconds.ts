import { useEffect, useState } from 'preact/hooks'
import { SECOND } from '#protocol'

/** The time, for a component that is drawn again each second. */
export function useSeconds(): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), SECOND)
    return () => clearInterval(timer)
  }, [])
  return now
}
