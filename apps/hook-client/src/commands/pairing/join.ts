import { once } from 'node:events'
import encodeQR from 'qr'
import {
  api,
  call,
  declineWelcome,
  formatCode,
  generateKeys,
  limits,
  type Membership,
  NodbellError,
  type Relay,
  SECOND,
  startPairing,
} from '#protocol'
import { noResponse } from '../../machine/network.ts'
import type { Dialogue } from '../../system/confirm.ts'
import { Problem } from '../../system/problem.ts'
import { say } from '../../system/terminal.ts'
import { words } from './words.ts'

const CALL_MS = 10 * SECOND

/** Shows a code, and resolves once a device has taken it and the account is known to be the user's. */
export async function join(
  relay: Relay,
  name: string,
  pinned: string | undefined,
  dialogue: Dialogue,
): Promise<Membership> {
  const { app = relay.origin } = await call(relay, api.about, {}, { signal: noResponse(CALL_MS) })
  const { code, welcome } = await startPairing(relay, await generateKeys({ exportable: true }), 'machine', name)
  showCode(app, code)
  const membership = await welcome(AbortSignal.timeout(2 * limits.pairingMs))
  try {
    if (pinned && membership.self.account !== pinned) throw new NodbellError('wrong_account')
    if (!pinned && !(await confirmOrInterrupt(dialogue, words.compare(membership.check))))
      throw new Problem(words.mismatch)
    return membership
  } catch (error) {
    await declineWelcome(relay, membership, noResponse(CALL_MS))
    throw error
  }
}

function showCode(app: string, code: string): void {
  say(words.scan(app))
  // Black on white whatever the terminal's colours, which is what cameras expect.
  const rows = encodeQR(code, 'ascii', { border: 2 }).trimEnd().split('\n')
  if (process.stdout.isTTY) process.stdout.write(`\n${rows.map((row) => `  \x1b[97;40m${row}\x1b[0m\n`).join('')}`)
  say(`\n  ${words.code}: ${formatCode(code)}\n\n${words.waiting}`)
}

/** Ctrl-C throws here and does not end the process, so that the machine can still leave the account. */
function confirmOrInterrupt(dialogue: Dialogue, question: string): Promise<boolean> {
  const answered = new AbortController()
  const interrupted = once(process, 'SIGINT', { signal: answered.signal }).then(() => {
    say()
    throw new Problem(words.interrupted)
  })
  return Promise.race([dialogue.confirm(question), interrupted]).finally(() => answered.abort())
}
