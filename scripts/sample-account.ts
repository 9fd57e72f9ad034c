// An account in the middle of a working day, for screenshots: three machines, a dozen conversations, and a live feed.
import {
  type Body,
  type Connection,
  type EventDraft,
  type FeedEntry,
  MINUTE,
  type Outgoing,
  type Status,
} from '#protocol'
import { type Account, pair } from '../test/app/account.ts'
import { type PlayedConversation, type PlayedLink, playLink } from '../test/app/link.ts'
import { send } from '../test/rigs/members.ts'

export interface Sample {
  links: PlayedLink[]
  /** A conversation with a live feed. */
  live: PlayedConversation
  /** A conversation with no feed, which has only its events. */
  plain: PlayedConversation
  /** A request that the live conversation could make. */
  edit: Body
  /** Sends an event in the conversation at this place in the list. It is a request unless `changes` say otherwise. */
  send(index: number, body: Body, minutesAgo?: number, changes?: Partial<EventDraft>): Promise<Outgoing>
}

type Words = [en: string, ja: string]

// biome-ignore format: a table
const conversations: [machine: number, project: string, branch: string, Status['state'], minutes: number, title: Words, line: Words][] = [
  [0, 'shop', 'fix/coupons', 'working', 2, ['Coupons apply twice after a reload', 'クーポンが二重に適用される'], ['npm test -- cart', 'npm test -- cart']],
  [1, 'ranker', 'main', 'working', 6, ['Profile the training loop', '学習ループを高速化'], ['The data loader takes 61% of each step.', 'データ読み込みが各ステップの61%を占めています。']],
  [0, 'shop', 'orders', 'idle', 9, ['Move orders to the new schema', '注文を新スキーマへ移行'], ['Migrated 48,210 orders. All checks pass.', '48,210件を移行しました。検査はすべて成功です。']],
  [2, 'docs', 'search', 'working', 14, ['Add search to the manual', 'マニュアルに検索を追加'], ['Indexing 212 pages at build time.', 'ビルド時に212ページを索引化します。']],
  [2, 'accounts', 'sessions', 'idle', 26, ['Review the sign-in changes', 'ログイン変更のレビュー'], ['Two findings, both in refresh.ts.', '指摘は2件で、どちらも refresh.ts です。']],
  [1, 'ranker', 'eval', 'working', 41, ['Rerun the nightly evaluation', '夜間評価の再実行'], ['python eval.py --split test', 'python eval.py --split test']],
  [0, 'infra', 'main', 'idle', 75, ['Upgrade Postgres on staging', 'ステージングの Postgres 更新'], ['Staging now runs 17.2.', 'ステージングは 17.2 で動作中です。']],
  [0, 'shop', 'flaky', 'idle', 130, ['Find the flaky checkout test', '不安定なテストの調査'], ['It depended on the time zone. Fixed.', 'タイムゾーン依存が原因でした。修正済みです。']],
  [1, 'ranker', 'onnx', 'lost', 200, ['Export the model', 'モデルのエクスポート'], ['python export.py', 'python export.py']],
  [2, 'docs', 'main', 'ended', 320, ['Fix broken links', 'リンク切れの修正'], ['Fixed 14 links.', '14件のリンクを修正しました。']],
]

const DIFF = `@@ -8,12 +8,13 @@
 export function save(cart: Cart) {
-  store.set('cart', cart)
+  const { items, coupon } = cart
+  store.set('cart', { items, coupon })
 }
 
 export function restore(): Cart {
   const saved = store.get('cart')
   if (!saved) return emptyCart()
-  saved.total -= discount(saved)
-  return saved
+  const total = totalOf(saved)
+  return { ...saved, total }
 }
`

function feedIn(say: (words: Words) => string): FeedEntry[] {
  const at = (minutesAgo: number): number => Date.now() - minutesAgo * MINUTE
  const tool = (name: string, summary: string, minutesAgo: number, state: 'done' | 'running' = 'done'): FeedEntry => ({
    ...{ kind: 'tool', id: `${name} ${summary}`, at: at(minutesAgo), name, summary, state },
  })
  const task = say([
    'Coupons apply twice after a reload. Find out why, and fix it.',
    '再読み込みするとクーポンが二重に適用されます。原因を調べて直して。',
  ])
  const finding = say([
    'The saved cart already holds the discount, and `restore()` applies it again. I will keep only the **coupon code**, and work the total out from that.',
    '保存されたカートは割引済みなのに、`restore()` がもう一度適用しています。**クーポンコード**だけを保存し、合計はそこから計算します。',
  ])
  return [
    { kind: 'prompt', id: 'task', at: at(5), text: task },
    tool('Grep', 'applyCoupon', 4.8),
    tool('Read', 'src/cart/restore.ts', 4.6),
    { kind: 'text', id: 'finding', at: at(4), text: finding },
    tool('Edit', 'src/cart/restore.ts', 3),
    tool('Edit', 'src/cart/total.ts', 2.8),
    tool('Bash', 'npm run typecheck', 2.6),
    {
      kind: 'text',
      id: 'done',
      at: at(2.5),
      text: say([
        'Fixed. A reload now shows the same total as before it.',
        '直しました。再読み込みの前後で合計が一致します。',
      ]),
    },
    { kind: 'prompt', id: 'more', at: at(2), text: say(['Add a test for it too', 'テストも追加して']) },
    tool('Write', 'test/cart/restore.test.ts', 1),
    tool('Bash', 'npm test -- cart', 0.2, 'running'),
  ]
}

export async function fillAccount({ app, relay, machine: devbox }: Account, language: 'en' | 'ja'): Promise<Sample> {
  const say = ([en, ja]: Words): string => (language === 'ja' ? ja : en)
  const machines = [
    devbox,
    await pair(relay.origin, 'gpu-01', app.addMachine),
    await pair(relay.origin, 'laptop', app.addMachine),
  ]
  const links = await Promise.all(machines.map((machine) => playLink(machine)))
  const usage = { model: 'opus', mode: 'default', contextTokens: 46_000, contextWindow: 200_000, costUsd: 0.82 }

  const played = await Promise.all(
    conversations.map(async ([at, project, branch, state, minutes, title, line], index) => {
      const context = { project, branch, agent: at === 1 ? 'Codex CLI' : 'Claude Code' }
      const can = index === 0 ? ['watch', 'say', 'stop', 'files', 'compact', 'clear'] : ['say']
      const status = {
        state,
        since: Date.now() - minutes * MINUTE,
        title: say(title),
        line: say(line),
        context,
        can,
        turn: 't',
      }
      const conversation = await (links[at] as PlayedLink).converse(`${index}`, status, { entries: feedIn(say), usage })
      return { conversation, context, machine: machines[at] as Connection }
    }),
  )
  const at = (index: number) => played[index] as (typeof played)[number]
  return {
    links,
    edit: {
      subject: { kind: 'file', action: 'edit', path: '/srv/shop/src/cart/restore.ts', diff: DIFF },
      why: {
        said: say([
          'I will keep only the coupon code, and work the total out from that.',
          'クーポンコードだけを保存し、合計はそこから計算します。',
        ]),
      },
      takes: ['reason', 'stop'],
    },
    live: at(0).conversation,
    plain: at(2).conversation,
    send: (index, body, minutesAgo = 0, changes = {}) =>
      send(at(index).machine, {
        conversation: `${index}`,
        context: at(index).context,
        body,
        at: Date.now() - minutesAgo * MINUTE,
        ...changes,
      }),
  }
}
