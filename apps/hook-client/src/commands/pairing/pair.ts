import { X509Certificate } from 'node:crypto'
import { hostname } from 'node:os'
import * as v from 'valibot'
import { exportKeys, headOf, limits, type Membership, Name } from '#protocol'
import { draftNotice } from '../../link/draft.ts'
import { sendNotice } from '../../link/scripts.ts'
import { loadMachine, type Machine } from '../../machine/machine.ts'
import { type Network, proxyFor, relayAt } from '../../machine/network.ts'
import { type Pairing, refuseWithSecret, replacePairing } from '../../machine/pairing-file.ts'
import { fileStore } from '../../machine/store.ts'
import { openDialogue } from '../../system/confirm.ts'
import { readText } from '../../system/files.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { installHooks } from '../install/install.ts'
import { parseAddress, parseHeaders } from './address.ts'
import { join } from './join.ts'
import { leave } from './leave.ts'
import { words } from './words.ts'

export const command = defineCommand({
  operands: 'URL',
  most: 1,
  summary: words.pairSummary,
  details: words.pairDetails,
  options: {
    name: { type: 'string', value: 'NAME', help: words.nameOption },
    ca: { type: 'string', value: 'FILE', help: words.caOption },
    header: { type: 'string', multiple: true, value: 'HEADER', help: words.headerOption },
    'no-install': { type: 'boolean', help: words.noInstallOption },
  },
  async run({ name = hostname(), ca = process.env.NODE_EXTRA_CA_CERTS, header, 'no-install': noInstall }, [address]) {
    if (address === undefined) throw new UsageProblem(words.noAddress)
    if (!v.is(Name, name)) throw new UsageProblem(words.badName(limits.nameCharacters))
    refuseWithSecret()
    const { origin, account } = parseAddress(address)
    const network = {
      proxy: await proxyFor(origin, {}),
      ca: ca ? readCertificates(ca) : undefined,
      headers: header && parseHeaders(header),
    }

    const dialogue = openDialogue()
    try {
      const former = await loadMachine()
      const keeps = former && !(await dialogue.confirm(words.replace(former.self.account, former.relay.origin)))
      if (keeps) await keep(former.pairing, origin, network)
      else await remember(await join(relayAt(origin, network), name, account, dialogue), origin, network, former)
      if (!noInstall) await installHooks({ dialogue })
      if (!keeps) await greet()
      return 0
    } finally {
      dialogue.close()
    }
  },
})

/** A proxy's token expires sooner than a pairing, so new headers are saved even when the pairing is kept. */
async function keep(pairing: Pairing, origin: string, { headers }: Network): Promise<void> {
  say(words.kept)
  if (!headers || origin !== pairing.relay) return
  await replacePairing(pairing, { ...pairing, network: { ...pairing.network, headers } })
  say(words.headersReplaced)
}

/** The former pairing ends only once the new one is safely stored. */
async function remember(
  { self, roster, entries }: Membership,
  relay: string,
  network: Network,
  former: Machine | undefined,
): Promise<void> {
  const { account, id, accountKey } = self
  const firstEntry = entries[0] as string
  const pairing: Pairing = {
    format: 1,
    relay,
    network,
    account,
    id,
    keys: await exportKeys(self.keys),
    accountKey,
    firstEntry,
    head: headOf(roster),
    host: hostname(),
    allows: ['feed', 'replies'],
  }
  await fileStore(pairing).saveRoster(roster, entries)
  await replacePairing(former?.pairing, pairing).catch(async (error) => {
    await leave((await loadMachine(pairing)) as Machine)
    throw error
  })
  say(words.paired(account))
  say(words.allows)
  if (former?.pairing.passkey) say(words.passkeyOff)
  if (former) await leave(former)
}

async function greet(): Promise<void> {
  const subject = { kind: 'message', title: words.greetingTitle, text: words.greeting } as const
  const queued = await sendNotice(draftNotice({ conversation: 'nodbell', context: {} }, 'normal', { subject }))
  if (!queued) say(words.greeted)
}

function readCertificates(path: string): string {
  const certificates = readText(path)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)
  try {
    return (certificates as string[]).map((pem) => new X509Certificate(pem).toString()).join('')
  } catch {
    throw new Problem(words.badCa(path))
  }
}
