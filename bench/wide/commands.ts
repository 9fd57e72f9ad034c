import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pairMachine } from '../../test/rigs/machine.ts'
import { type PayloadName, payload } from '../../test/rigs/payloads.ts'
import { createSandbox } from '../../test/rigs/sandbox.ts'
import { interleave, time } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { asAgent } from '../stage/desk.ts'
import { startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'
import { growth, type Timings } from './growth.ts'
import { fill, type Size, sizes, textOf } from './sizes.ts'

/** Its arguments, its input, and the exit codes that mean that it did its job. */
type Use = [args: string[], input?: string, codes?: number[]]

function usesOf(size: Size, file: string): Record<string, Use> {
  const text = textOf(size).slice(0, size.bodyBytes * 0.9)
  const hook = (name: PayloadName, changes = {}): Use => [['hook'], JSON.stringify(payload(name, changes))]
  return {
    install: [['install']],
    status: [['status']],
    // No device here has turned notifications on, which these two report as a failure.
    doctor: [['doctor'], '', [0, 1]],
    test: [['test', '--timeout', '1'], '', [0, 1]],
    send: [['send', 'Done.']],
    'send, whole body': [['send'], text],
    'send, whole file': [['send', '--file', file]],
    'ask, unanswered for 0.5 s': [['ask', '--timeout', '0.5', 'Go on?'], '', [2]],
    'run, whole body': [['run', '--', 'cat'], text],
    'link --start': [['link', '--start']],
    'send, through the link': [['send', 'Done.']],
    'status, with the link': [['status']],
    hook: hook('Stop'),
    'hook for a file, whole body': hook('PermissionRequest.Write', {
      tool_input: { file_path: '/srv/notes', content: text.replaceAll('. ', '\n') },
    }),
    'hook for a command, whole body': hook('PermissionRequest.Bash', {
      tool_input: { command: text.replaceAll('. ', '; ') },
    }),
    'recipe add': [['recipe', 'add', 'guard']],
    'recipe run guard': [['recipe', 'run', 'guard'], JSON.stringify(payload('PreToolUse.Bash'))],
    'recipe list': [['recipe', 'list']],
    log: [['log']],
    config: [['config']],
    export: [['export']],
    uninstall: [['uninstall']],
    unpair: [['unpair'], 'y\n'],
  }
}

async function commandsAt(stage: Stage, size: Size): Promise<() => Promise<Timings>> {
  const site = await startSite(stage)
  const { phone } = await fill(site, size)
  const sandbox = await stage.own(createSandbox())
  const file = join(sandbox.dir, 'report.txt')
  writeFileSync(file, textOf(size).repeat(9))
  // Unattended, so that each hook sends its event and exits.
  const env = { ...asAgent, CLAUDE_CODE_SESSION_ATTENDED: '0' }
  return async () => {
    const timings: Timings = new Map([['pair, whole roster', await time(() => pairMachine(sandbox, phone))]])
    async function note(name: string, run: () => ReturnType<typeof sandbox.run>, codes = [0]): Promise<void> {
      const started = performance.now()
      const { code, stderr } = await run()
      timings.set(name, performance.now() - started)
      if (!codes.includes(code ?? -1)) throw new Error(`${name} exited ${code}: ${stderr}`)
    }
    for (const [name, [args, input, codes]] of Object.entries(usesOf(size, file)))
      await note(name, () => sandbox.nodbell(args, { input, env }), codes)
    await phone.sync()
    await note('nodbell-relay invite', () => site.relay.command(['invite']))
    await note('nodbell-relay accounts', () => site.relay.command(['accounts']))
    await note('nodbell-relay backup, whole database', () =>
      site.relay.command(['backup', join(sandbox.dir, `backup-${Date.now()}`)]),
    )
    return timings
  }
}

export const row: Row = {
  title: 'every command that ends by itself, large against small',
  needs: ['postgres'],
  async *run(stage) {
    const contenders = { small: await commandsAt(stage, sizes.small), large: await commandsAt(stage, sizes.large) }
    yield* growth(await interleave({ rounds: 3, warmUp: 0 }, contenders), /whole/)
  },
}
