import { signal } from '@preact/signals'
import type { ComponentType, JSX } from 'preact'

/** A component that is fetched when first shown. `Meanwhile` stands in until then, and if it cannot be fetched. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  Meanwhile?: ComponentType<Props>,
): ComponentType<Props> {
  const loaded = signal<ComponentType<Props>>()
  const fetchIt = async (): Promise<void> => {
    loaded.value = await load().catch(() => undefined)
  }
  return (props: Props): JSX.Element | null => {
    if (!loaded.value) void fetchIt()
    const Shown = loaded.value ?? Meanwhile
    return Shown ? <Shown {...props} /> : null
  }
}
