import { writeFile } from 'node:fs/promises'
import { get } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { buildExecutable } from '../../scripts/executable.ts'
import { makeCertificate } from '../../test/rigs/certificate.ts'
import { startHook } from '../../test/rigs/machine.ts'
import { payload } from '../../test/rigs/payloads.ts'
import { builtClient } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import { startNtfy } from '../baselines/ntfy.ts'
import { shellHookIn, startSink } from '../baselines/shell-hook.ts'
import { type Cost, timeCommand } from '../measure/command.ts'
import { atMost, ratio } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { asAgent, type Desk, openDesk } from '../stage/desk.ts'
import { startNetwork } from '../stage/network.ts'
import { type PostgresSite, startSite } from '../stage/site.ts'

const schedule = { rounds: 40, warmUp: 3 }
const ROUND_TRIP_MS = 50
/** Long enough for what one contender has set off to be over before the next. */
const SETTLE_MS = 80

const wall = (costs: Cost[]): number[] => costs.map(({ wallMs }) => wallMs)
const now = (): number => performance.timeOrigin + performance.now()

/** Fills with the time of each event's commit, which is when Postgres sends a notification. */
async function commitsAt({ sql }: PostgresSite): Promise<number[]> {
  const times: number[] = []
  await sql.unsafe(`
    create function tell_bench() returns trigger language plpgsql as $$ begin notify bench; return null; end $$;
    create trigger tell_bench after insert on events for each row execute function tell_bench()`)
  await sql.listen('bench', () => times.push(now()))
  return times
}

/** Fills with the time at which ntfy passes each message on. */
function messagesAt(topic: string): number[] {
  const times: number[] = []
  get(`${topic}/json`, (stream) =>
    stream.on('error', () => {}).on('data', (line) => line.includes('"event":"message"') && times.push(now())),
  )
  return times
}

/** Runs a command that sends one event, and waits for that to arrive. A hook fails in silence, and sooner. */
async function timeArrival(arrivals: number[], send: () => Promise<Cost>): Promise<Cost & { arrivalMs: number }> {
  await sleep(SETTLE_MS)
  const count = arrivals.length
  const cost = await send()
  return { ...cost, arrivalMs: (await until('the event to arrive', () => arrivals[count])) - cost.startedAt }
}

export const row: Row = {
  title: 'one event to two devices, with the link running',
  needs: ['postgres', 'jq', 'curl', 'openssl', 'ntfy'],
  async *run(stage) {
    const [site, ntfy, sink] = [await startSite(stage), await stage.own(startNtfy()), await stage.own(startSink())]
    const { phone } = await openAccount(site)
    const tls = await makeCertificate()
    async function overTls(port: number, roundTripMs: number): Promise<string> {
      const secure = await stage.own(startNetwork(port, { tls }))
      return `https://127.0.0.1:${(await stage.own(startNetwork(secure.port, { roundTripMs }))).port}`
    }

    const plain = await openDesk(stage, phone, { origin: `http://127.0.0.1:${site.relay.port}` })
    const [certificate, executable] = [join(plain.dir, 'certificate.pem'), join(plain.dir, 'nodbell')]
    await writeFile(certificate, tls.cert)
    buildExecutable(builtClient, executable, plain.dir)
    const secureDesk = async (roundTripMs: number): Promise<Desk> =>
      openDesk(stage, phone, { origin: await overTls(site.relay.port, roundTripMs), args: ['--ca', certificate] })
    const [near, far, farNtfy] = [
      await secureDesk(0),
      await secureDesk(ROUND_TRIP_MS),
      await overTls(ntfy.port, ROUND_TRIP_MS),
    ]
    for (const desk of [plain, near, far]) await startHook(desk, payload('SessionStart.startup')).exited

    const [commits, messages] = [await commitsAt(site), messagesAt(`${ntfy.origin}/bench`)]
    const shell = await shellHookIn(plain)
    const input = (): string => JSON.stringify(payload('StopFailure', { last_assistant_message: `At ${now()}.` }))
    const ours = (desk: Desk, words: string[]) => () =>
      timeArrival(commits, () => timeCommand(desk, words, { input: input(), env: asAgent }))
    const settled = (words: string[]) => async () => {
      await sleep(SETTLE_MS)
      return { ...(await timeCommand(plain, words, { input: input() })), arrivalMs: 0 }
    }
    const costs = await interleave(schedule, {
      hook: ours(plain, [plain.launcher, 'hook']),
      shell: settled([...shell.words, sink.origin]),
      farHook: ours(far, [far.launcher, 'hook']),
      farShell: () =>
        timeArrival(messages, () =>
          timeCommand(plain, [...shell.words, `${farNtfy}/bench`], {
            input: input(),
            env: { CURL_CA_BUNDLE: certificate },
          }),
        ),
      node: settled(['node', '-e', '0']),
      executable: ours(near, [executable, 'send', 'Built.']),
      script: ours(near, ['node', builtClient, 'send', 'Built.']),
    })

    const arrival = (name: keyof typeof costs): number[] => costs[name].map(({ arrivalMs }) => arrivalMs)
    yield ratio(`a hook, against ${shell.name}`, wall(costs.hook), wall(costs.shell), 'ms', atMost(0.5))
    const remote = `to the commit, ${ROUND_TRIP_MS} ms away, against ntfy`
    yield ratio(remote, arrival('farHook'), arrival('farShell'), 'ms', atMost(0.5))
    yield ratio('nodbell send, against node -e 0', wall(costs.executable), wall(costs.node), 'ms', atMost(1.5))
    yield ratio('the same as a script for Node', wall(costs.script), wall(costs.node), 'ms', atMost(1.5))
  },
}
