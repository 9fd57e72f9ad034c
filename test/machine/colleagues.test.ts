import { join } from 'node:path'
import { expect, test } from 'vitest'
import { testSandbox, useServices } from '../hook/desk.ts'
import { cards, pairMachine, startHook, waitForCard } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { payload } from '../rigs/payloads.ts'

const services = useServices()

test('colleagues in one Unix account, each with folders of their own, are asked only by their own agents', async () => {
  const sandbox = await testSandbox()
  const phones = {}
  for (const name of ['alice', 'bob']) {
    const own = join(sandbox.home, name)
    const env = { NODBELL_HOME: join(own, 'nodbell'), CLAUDE_CONFIG_DIR: join(own, 'claude') }
    phones[name] = await firstDevice(relayAt(services.relay.origin), await services.relay.newInvite())
    await pairMachine(sandbox, phones[name], { name, env })
    startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command: `echo ${name}` } }), env)
    await waitForCard(phones[name], ({ preview }) => preview.request)
  }
  for (const [name, phone] of Object.entries(phones)) {
    const requests = (await cards(phone)).filter(({ preview }) => preview.request)
    expect(requests.map(({ preview }) => preview.text)).toEqual([`echo ${name}`])
  }
})
