// A browser that runs short of space may erase a site's data, and with it this device's keys, unless it has agreed not to.
import { signal } from '@preact/signals'

/** Chrome's offer to install the app, which it makes once, soon after the page has loaded. */
interface InstallOffer extends Event {
  prompt(): Promise<unknown>
}

/** Undefined until the browser has said. */
export const isStorageProtected = signal<boolean>()
export const installOffer = signal<InstallOffer>()

export function watchStorage(): void {
  // Chrome decides without a prompt, and may agree today where it refused before. Firefox would ask the user each time.
  const asking = 'BeforeInstallPromptEvent' in window ? navigator.storage.persist() : navigator.storage.persisted()
  void asking.then((isProtected) => {
    isStorageProtected.value ??= isProtected
  })
  addEventListener('beforeinstallprompt', (offer) => {
    installOffer.value = offer as InstallOffer
  })
  addEventListener('appinstalled', protectStorage)
}

/** Chrome agrees only for a site that may notify or is installed, so this is asked again after either. */
export async function protectStorage(): Promise<void> {
  isStorageProtected.value = await navigator.storage.persist()
}

export async function install(): Promise<void> {
  const offer = installOffer.value
  installOffer.value = undefined
  await offer?.prompt()
}
