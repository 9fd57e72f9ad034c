// Checks each step from this machine to the phones: pairing, proxy, TLS, relay and push.
import { existsSync } from 'node:fs'
import { api } from '#protocol'
import { attempt, type Finding, fault, ok, warning } from '../../agents/finding.ts'
import { type Machine, requireMachine } from '../../machine/machine.ts'
import { isLoopback, noResponse, proxyFor } from '../../machine/network.ts'
import { checkMembership } from '../pairing/findings.ts'
import { deviceHealth, memberName } from '../status/devices.ts'
import { words } from './words.ts'

const WAIT_MS = 8000
/**
 * The clock difference that is reported. It is well above a call's duration, and below the point at which push services
 * refuse the relay.
 */
const SKEW_MINUTES = 5

export async function checkRelay(): Promise<Finding[]> {
  const machine = await requireMachine()
  const way = await attempt('relay', () => checkWay(machine))
  if (way.some(({ status }) => status === 'fault')) return way
  const rest = [attempt('clock', () => checkClock(machine)), attempt('pairing', () => checkDevices(machine))]
  return [...way, ...(await Promise.all(rest)).flat()]
}

async function checkClock(machine: Machine): Promise<Finding[]> {
  const { now } = await machine.call(api.about, {}, noResponse(WAIT_MS))
  const minutes = Math.round(Math.abs(now - Date.now()) / 60_000)
  if (minutes < SKEW_MINUTES) return [ok('clock', words.clocksAgree)]
  return [warning('clock', words.clocksDiffer(new Date().toISOString(), new Date(now).toISOString()))]
}

async function checkWay({ relay: { origin, transport }, pairing }: Machine): Promise<Finding[]> {
  const address = await proxyFor(origin, pairing.network)
  if (address && !URL.canParse(address)) return [fault('proxy', words.badProxy)]
  // Its address may hold a password.
  const proxy = address && new URL(address).host
  try {
    const { status } = await transport({
      url: `${origin}/healthz`,
      method: 'GET',
      headers: {},
      signal: noResponse(WAIT_MS),
      timeoutMs: WAIT_MS,
    })
    if (proxy && [403, 407].includes(status)) return [fault('proxy', words.proxyFailed(proxy, `HTTP ${status}`))]
    if (status !== 200) return [fault('relay', words.relayUnwell(origin, status))]
  } catch (error) {
    const { code = '', message, syscall } = error as NodeJS.ErrnoException
    if (/CERT|SSL|TLS|UNABLE_TO|EPROTO/.test(code)) return [fault('tls', words.tlsFailed(origin, message.trim()))]
    // With a proxy, it is the only host that this machine looks up and connects to.
    return [
      proxy && syscall
        ? fault('proxy', words.proxyFailed(proxy, message))
        : fault('relay', words.relayDown(origin, message)),
    ]
  }
  return [
    ok('proxy', proxy ? words.throughProxy(proxy) : words.noProxy),
    checkTls(new URL(origin)),
    ok('relay', origin),
  ]
}

function checkTls(url: URL): Finding {
  const { NODE_TLS_REJECT_UNAUTHORIZED, NODE_EXTRA_CA_CERTS } = process.env
  if (url.protocol === 'http:') return isLoopback(url) ? ok('tls', words.loopback) : warning('tls', words.plainHttp)
  if (NODE_TLS_REJECT_UNAUTHORIZED === '0') return warning('tls', words.unverified)
  if (NODE_EXTRA_CA_CERTS && !existsSync(NODE_EXTRA_CA_CERTS))
    return warning('tls', words.caMissing(NODE_EXTRA_CA_CERTS))
  return ok('tls', words.certificateValid)
}

async function checkDevices(machine: Machine): Promise<Finding[]> {
  const devices = await deviceHealth(machine, noResponse(WAIT_MS))
  return [
    ok('pairing', words.pairedAs(await memberName(machine, machine.self.id))),
    ...devices.map((device) => (device.ok ? ok : fault)('push', `${device.name}: ${device.text}`)),
    ...(await checkMembership(machine, noResponse(WAIT_MS))),
  ]
}
