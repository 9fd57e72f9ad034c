import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sendAnswer } from '#protocol'
import { openDesk, printed, useServices } from '../hook/desk.ts'
import { waitForCard, waitForEnd } from '../rigs/machine.ts'
import { addMember, send } from '../rigs/members.ts'
import { payload } from '../rigs/payloads.ts'
import { prepareDataDir } from '../rigs/relay.ts'

const services = useServices()
const bash = (command) => payload('PermissionRequest.Bash', { tool_input: { command } })

test("on yesterday's database, the roster comes back from the members, and what waits is sent again", async () => {
  const { relay } = services
  const { sandbox, phone, ask } = await openDesk(services)
  const retired = await addMember(phone, 'machine')
  const [settled, lasting] = [await ask(bash('settled since')), await ask(bash('waiting since yesterday'))]
  const backup = join(sandbox.dir, 'yesterday')
  await relay.command(['backup', backup])

  await settled.answer({ kind: 'deny' })
  expect(await printed(settled.hook)).toMatchObject({ behavior: 'deny' })
  await waitForEnd(phone, settled.card.id)
  const tablet = await addMember(phone, 'device')
  await phone.append({ op: 'remove', member: retired.self.id })
  const today = await ask(bash('asked today'))

  await relay.kill()
  const env = { NODBELL_DATA_DIR: join(sandbox.dir, 'restored') }
  await prepareDataDir(env.NODBELL_DATA_DIR)
  expect((await relay.command(['restore', backup], { env })).stdout).toBe('Restored 1 account.\n')
  await relay.restart(env)

  // The backup knows neither the tablet nor today's request.
  await sendAnswer(tablet, await waitForCard(tablet, ({ id }) => id === today.card.id), { kind: 'allow' })
  expect(await printed(today.hook)).toEqual({ behavior: 'allow' })
  await lasting.answer({ kind: 'deny', reason: 'too late' })
  expect(await printed(lasting.hook)).toEqual({ behavior: 'deny', message: 'too late' })
  await expect(send(retired)).rejects.toMatchObject({ code: 'member_removed' })

  // The relay takes this one for open, but no hook is left to hear an answer, so the link closes it.
  await settled.answer({ kind: 'allow' }).catch(({ code }) => expect(code).toBe('request_closed'))
  await waitForCard(phone, ({ id, receipt }) => id === settled.card.id && receipt?.reason === 'unknown')
})
