// The instructions that read a conversation. Nothing here runs, and nothing is sent, unless a device has asked.
import { limits, SECOND } from '#protocol'
import { log } from '../../system/log.ts'
import { describe } from '../../system/problem.ts'
import { restrictionOn } from '../abilities.ts'
import { steadyNow } from '../clock.ts'
import type { Conversation } from '../conversation.ts'
import { type Errand, type Handlers, Refusal } from '../instructions/handlers.ts'
import type { Services } from '../services.ts'
import { fitDetail, fitEntries } from './fitting.ts'
import { withShortPaths } from './short-paths.ts'
import type { Transcript } from './transcript.ts'
import { type Piece, startWatch } from './watch.ts'

interface Watch {
  conversation: Conversation
  renew(): void
  end(): void
}

async function transcriptOf({ controls, origin }: Conversation): Promise<Transcript> {
  if (!controls.transcript) throw new Refusal('unsupported')
  return withShortPaths(await controls.transcript(), origin.root)
}

export function feedHandlers({ settings }: Services): Handlers<'watch' | 'unwatch' | 'page' | 'detail'> {
  /** By device and id, so that no device can renew or end another's. */
  const watches = new Map<string, Watch>()
  const keyOf = ({ device }: Errand, watch: string | undefined): string => `${device.id} ${watch}`

  const isAllowed = async (errand: Errand): Promise<boolean> =>
    !restrictionOn('feed', settings) && errand.isFromMember()

  async function begin(conversation: Conversation, errand: Errand): Promise<void> {
    const key = keyOf(errand, errand.id)
    const ended = new AbortController()
    let renewedAt = steadyNow()
    let sendAnyway: (() => void) | undefined

    function end(): void {
      if (!ended.signal.aborted) watches.delete(key)
      clearInterval(checking)
      ended.abort()
    }
    function fail(error: unknown): false {
      log(describe(error))
      end()
      return false
    }
    async function goesOn(): Promise<boolean> {
      if (steadyNow() - renewedAt > limits.watchMs || !(await isAllowed(errand))) end()
      return !ended.signal.aborted
    }
    const send = (piece: Piece): Promise<boolean> =>
      goesOn()
        .then((isOn) => isOn && errand.report({ type: 'feed', watch: errand.id, ...piece }))
        .catch(fail)
    const checking = setInterval(() => goesOn().catch(fail), SECOND)

    watches.set(key, {
      conversation,
      end,
      renew() {
        renewedAt = steadyNow()
        // If the last piece was lost, the number of this one shows the gap.
        sendAnyway?.()
      },
    })
    try {
      const transcript = await transcriptOf(conversation)
      if (ended.signal.aborted) return
      sendAnyway = await startWatch({ transcript, live: conversation.live, send, end, signal: ended.signal })
    } catch (error) {
      end()
      throw error
    }
  }

  return {
    async watch({ watch = '' }, errand) {
      const conversation = errand.conversation('watch')
      const known = watches.get(keyOf(errand, watch))
      if (known?.conversation === conversation) {
        known.renew()
        return { watch }
      }
      watches.get(keyOf(errand, errand.id))?.end()
      if (watches.size >= limits.watchersPerLink) throw new Refusal('too_many')
      await begin(conversation, errand)
      return { watch: errand.id }
    },
    async unwatch({ watch }, errand) {
      watches.get(keyOf(errand, watch))?.end()
      return {}
    },
    async page({ before }, errand) {
      const page = await (await transcriptOf(errand.conversation('watch'))).page(before)
      return { entries: fitEntries(page.entries), before: page.before }
    },
    async detail({ entry }, errand) {
      const detail = await (await transcriptOf(errand.conversation('watch'))).detail(entry)
      if (!detail) throw new Refusal('not_found')
      return fitDetail(detail)
    },
  }
}
