import { signal } from '@preact/signals'
import type { ComponentType, JSX } from 'preact'

/** A component that is fetched when first shown. `Meanwhile` stands in until then, and if it cannot be fetched. */
export function lazy<Props extends object>(
  fetchIt: () => Promise<ComponentType<Props>>,
  Meanwhile?: ComponentType<Props>,
): ComponentType<Props> & { load(): Promise<void> } {
  const loaded = signal<ComponentType<Props>>()
  async function load(): Promise<void> {
    loaded.value = await fetchIt()
  }
  function Lazy(props: Props): JSX.Element | null {
    if (!loaded.value) load().catch(() => {})
    const Shown = loaded.value ?? Meanwhile
    return Shown ? <Shown {...props} /> : null
  }
  return Object.assign(Lazy, { load })
}
