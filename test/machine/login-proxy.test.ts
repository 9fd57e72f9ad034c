import { createServer, request } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { admit, findNewcomer } from '#protocol'
import { testSandbox, useServices } from '../hook/desk.ts'
import { listen } from '../rigs/listen.ts'
import { CODE, pairMachine } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { withMockModel } from '../setup/workshop.ts'

const services = useServices()
const newPhone = async () => firstDevice(relayAt(services.relay.origin), await services.relay.newInvite())

const refusals = {
  redirect: (response) => response.writeHead(302, { location: '/portal?rd=%2F' }).end(),
  form: (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<input type="password">'),
  unauthorized: (response) => response.writeHead(401).end(),
}

/** A proxy that passes on only what has the cookie in `gate`. */
async function startGate(refuse) {
  const gate = { cookie: 'session=one' }
  const server = await listen(
    createServer((incoming, response) => {
      const { url, method, headers } = incoming
      if (headers.cookie !== gate.cookie) return refuse(response)
      const pass = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))
      incoming.pipe(
        request(services.relay.origin + url, { method, headers }, pass).on('error', () => response.destroy()),
      )
    }),
  )
  onTestFinished(server.stop)
  return Object.assign(gate, { origin: server.origin })
}

test.each(Object.keys(refusals))('a login page that comes as a %s is named', async (kind) => {
  const [{ origin }, sandbox] = [await startGate(refusals[kind]), await testSandbox()]
  expect(await sandbox.nodbell(['pair', origin])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--header'),
  })
})

test('headers given to pair are remembered, and can be renewed without pairing again', async () => {
  const [gate, sandbox] = [await startGate(refusals.redirect), await testSandbox()]
  await pairMachine(sandbox, await newPhone(), { origin: gate.origin, args: ['--header', 'Cookie: session=one'] })
  expect((await sandbox.nodbell(['status'])).code).toBe(0)
  gate.cookie = 'session=two'
  expect((await sandbox.nodbell(['doctor'], await withMockModel())).stdout).toContain('a login page')
  await sandbox.nodbell(['pair', gate.origin, '--no-install', '--header', 'Cookie: session=two'], { input: 'n\n' })
  expect((await sandbox.nodbell(['status'])).code).toBe(0)
})

test('of two pairings at once, the later leaves the keys of the earlier alone', async () => {
  const [phone, sandbox] = [await newPhone(), await testSandbox()]
  const late = sandbox.startNodbell(['pair', `${phone.relay.origin}#${phone.self.account}`, '--no-install'])
  const code = await late.waitFor(CODE)
  await pairMachine(sandbox, phone, { name: 'early' })
  await admit(phone, await findNewcomer(phone, code, 'machine'))
  expect(await late.exited).toMatchObject({ code: 1, stderr: expect.stringContaining('meanwhile') })
  expect((await sandbox.nodbell(['status'])).stdout).toContain('early')
  expect((await phone.sync()).members).toHaveLength(2)
})
