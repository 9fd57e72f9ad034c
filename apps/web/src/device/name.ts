import * as v from 'valibot'
import { Name, sealName } from '#protocol'
import type { Device } from './device.ts'
import { t } from './words.ts'

export function parseName(typed: string): string {
  const name = v.safeParse(Name, typed.replace(/\s+/g, ' '))
  if (!name.success) throw new Error(t.badName)
  return name.output
}

export async function rename(device: Device, member: string, name: string): Promise<void> {
  await device.append({ op: 'rename', member, name: await sealName(device.self.accountKey, name) })
}
