import { useEffect, useState } from 'preact/hooks'

/** Whether there is room for two panes. The width is the one in two-panes.css. */
export function useWide(): boolean {
  const [query] = useState(() => matchMedia('(min-width: 900px)'))
  const [isWide, setWide] = useState(query.matches)
  useEffect(() => {
    const follow = (): void => setWide(query.matches)
    query.addEventListener('change', follow)
    return () => query.removeEventListener('change', follow)
  }, [])
  return isWide
}
