import { expect } from 'vitest'
import { type Connection, type Relay, sendAnswer } from '#protocol'
import { printed } from '../hook/desk.ts'
import { type PairOptions, pairMachine, startHook, waitForCard, waitForEnd } from '../rigs/machine.ts'
import { firstDevice } from '../rigs/members.ts'
import { payload } from '../rigs/payloads.ts'
import type { Sandbox } from '../rigs/sandbox.ts'

/** The same sandbox, in which `nodbell` is another copy of the client. */
export function withClient(sandbox: Sandbox, command: string, ...leading: string[]): Sandbox {
  return { ...sandbox, startNodbell: (args, options) => sandbox.start(command, [...leading, ...args], options) }
}

/** Makes an account and pairs a machine, and then expects `askAndAllow` to work. Resolves to the device. */
export async function doMainJob(
  sandbox: Sandbox,
  relay: Relay,
  invite: string,
  options?: PairOptions,
): Promise<Connection> {
  const phone = await firstDevice(relay, invite)
  await pairMachine(sandbox, phone, options)
  await askAndAllow(sandbox, phone, 'make deploy')
  return phone
}

/** Expects a request to reach the device, its answer to be printed for the agent, and the receipt to follow. */
export async function askAndAllow(
  sandbox: Sandbox,
  phone: Connection,
  command: string,
  env?: PairOptions['env'],
): Promise<void> {
  const hook = startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command } }), env)
  const card = await waitForCard(
    phone,
    ({ body: { subject } }) => subject.kind === 'command' && subject.command === command,
  )
  await sendAnswer(phone, card, { kind: 'allow' })
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
  expect((await waitForEnd(phone, card.id)).record.state).toBe('delivered')
}
