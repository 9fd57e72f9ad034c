import { placeOf } from '../../link/place.ts'
import { readPairing } from '../../machine/pairing-file.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { defineCommand } from '../cli/command.ts'
import { ownPlace } from './place.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.linkSummary,
  details: words.linkDetails,
  options: {
    start: { type: 'boolean', help: words.startOption },
    serve: { type: 'string', value: 'SOCKET', help: words.serveOption },
    drain: { type: 'boolean', help: words.drainOption },
  },
  async run({ start, serve, drain }) {
    if (start) await startOrFail()
    else if (serve) await serveLink(serve)
    else if (drain) await (await import('../../link/alone.ts')).drainQueue()
    else throw new UsageProblem(words.linkUsage)
    return 0
  },
})

export async function startOrFail(): Promise<void> {
  const place = ownPlace()
  if (!place || !(await (await import('../../link/start.ts')).startLink(place))) throw new Problem(words.cannotStart)
}

async function serveLink(socket: string): Promise<void> {
  const place = placeOf(readPairing()?.id)
  // The machine was paired anew while this process started.
  if (place.socket !== socket) return
  const [{ serve }, { hookRoutes }, { attach, launchers }, { serveMods }] = await Promise.all([
    import('../../link/serve.ts'),
    import('../../agents/hooks.ts'),
    import('../../agents/adapters.ts'),
    import('../../agents/claude/mod/service.ts'),
  ])
  await serve({ place, attach, launchers, routes: (link) => ({ ...hookRoutes(link), ...serveMods(link) }) })
  // The link never closes its server (see `serve`), so the process would not exit by itself.
  process.exit(0)
}
