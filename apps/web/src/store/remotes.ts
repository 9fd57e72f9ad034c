import { openRemote, type Remote } from '#protocol'
import type { Device } from '../device/device.ts'

/** Where instructions go: a link, and the machine that it runs on. */
export interface Address {
  machine: string
  link: string
}

const remotes = new Map<string, Remote>()

/** A page keeps one `Remote` for each link, because that holds the ticket and the counter. */
export function remoteFor(device: Device, { machine, link }: Address): Remote {
  const key = `${machine}.${link}`
  const remote = remotes.get(key) ?? openRemote(device, machine, link)
  remotes.set(key, remote)
  return remote
}
