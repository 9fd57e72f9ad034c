import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { program } from './programs.ts'
import type { Sandbox } from './sandbox.ts'

/** Starts a D-Bus that ends with the sandbox, and returns its address. Unlike a desktop's, it starts no services. */
export async function startSessionBus(sandbox: Sandbox): Promise<string> {
  const address = `unix:path=${join(sandbox.dir, 'bus')}`
  const config = join(sandbox.dir, 'bus.conf')
  await writeFile(
    config,
    `<busconfig>
      <type>session</type>
      <listen>${address}</listen>
      <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
    </busconfig>`,
  )
  await sandbox
    .start(program('dbus-daemon'), [`--config-file=${config}`, '--nofork', '--print-address'])
    .waitFor('guid=')
  return address
}
