// The real Claude Code with the mod, and a device in memory that instructs it.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Connection, type Order, openRemote } from '#protocol'
import { type KnownStatus, waitForStatus } from '../../test/rigs/machine.ts'
import { type Agent, openAgent } from './agent.ts'
import { type Desk, openDesk } from './desk.ts'
import type { Stage } from './stage.ts'

export type Steered = Agent & {
  desk: Desk
  conversation: string
  /** Throws unless the link takes it. */
  instruct(order: Order): Promise<void>
  status(state: KnownStatus['state']): Promise<KnownStatus>
}

export async function openSteered(stage: Stage, phone: Connection): Promise<Steered> {
  const desk = await openDesk(stage, phone)
  mkdirSync(join(desk.project, '.claude'))
  writeFileSync(join(desk.project, '.claude/settings.local.json'), JSON.stringify({ permissions: { allow: ['Bash'] } }))
  const agent = await openAgent(stage, desk)
  const isReady = ({ isOnline, saysAs }: KnownStatus): boolean => isOnline && saysAs === 'user'
  const { machine, link, conversation } = await waitForStatus(phone, isReady)
  const remote = openRemote(phone, machine, link)
  return {
    ...agent,
    desk,
    conversation,
    async instruct(order) {
      const outcome = await remote.instruct(order, { conversation, onQueued() {} })
      if (outcome.state !== 'taken') throw new Error(`The link did not take ${order.kind}: ${JSON.stringify(outcome)}`)
    },
    status: (state) => waitForStatus(phone, (found) => found.conversation === conversation && found.state === state),
  }
}
