// One lifelike body of each kind.
import type { Body } from '#protocol'

export const bodies = {
  command: {
    subject: {
      kind: 'command',
      command: 'npm run migrate -- --env staging',
      description: 'Apply the new orders migration',
      directory: '/srv/shop',
    },
    rules: [
      { effect: 'allow', text: 'Bash(npm run migrate:*)', savedIn: '.claude/settings.local.json' },
      { effect: 'directory', text: '/srv/shared' },
    ],
    takes: ['edit', 'reason', 'stop'],
  },
  flagged: {
    subject: {
      kind: 'command',
      command: 'sudo rm -rf /var/cache/shop && git push --force origin main',
      description: 'Clear the cache and publish',
      directory: '/srv/shop',
    },
    flags: ['sudo', 'recursive_delete', 'force_push'],
    extra: { timeout: 120000 },
    takes: ['edit', 'reason', 'stop'],
  },
  escalated: {
    subject: { kind: 'command', command: 'npm publish', directory: '/srv/shop' },
    why: { task: 'Release the cart fix', said: '**All green**, so I will publish the package now.' },
    deadline: { inMs: 120_000, reason: 'It would publish a package.' },
  },
  file: {
    subject: {
      kind: 'file',
      action: 'edit',
      path: '/srv/shop/src/cart/total.ts',
      diff: '@@ -12,5 +12,6 @@\n function total(cart: Cart) {\n-  return sum(cart.items)\n+  const net = sum(cart.items)\n+  return net - discount(cart)\n }\n',
    },
    takes: ['reason'],
  },
  tool: {
    subject: {
      kind: 'tool',
      tool: 'create_issue',
      target: 'tracker',
      arguments: { title: 'Coupons apply twice', labels: ['bug', 'checkout'] },
    },
    takes: ['reason'],
  },
  questions: {
    subject: {
      kind: 'questions',
      questions: [
        {
          header: 'Storage',
          question: 'Where should sessions live?',
          options: [
            { label: 'Postgres', description: 'No new service to run' },
            { label: 'Redis', description: 'Faster, and expires keys by itself' },
          ],
          multiple: false,
          freeText: true,
        },
        {
          question: 'Which clients matter?',
          options: [{ label: 'Web' }, { label: 'iOS' }],
          multiple: true,
          freeText: true,
        },
      ],
    },
  },
  plan: {
    subject: {
      kind: 'plan',
      markdown:
        '# Move coupons to the server\n\nThe cart applies a coupon **twice** after a reload.\n\n1. Add a `coupons` table\n2. Compute totals in one place\n3. Remove the client copy\n\n| Step | Risk |\n| --- | --- |\n| Migration | Low |\n| Totals | Medium |\n\n```sh\nnpm test -- cart\n```',
    },
    rules: [
      { effect: 'mode', text: 'auto' },
      { effect: 'mode', text: 'acceptEdits' },
    ],
    takes: ['reason'],
  },
  form: {
    subject: {
      kind: 'form',
      server: 'deploy',
      message: 'Where should this release go?',
      fields: [
        {
          name: 'region',
          title: 'Region',
          type: 'string',
          required: true,
          options: [
            { value: 'eu', label: 'Europe' },
            { value: 'ap', label: 'Asia Pacific' },
          ],
        },
        { name: 'replicas', title: 'Replicas', type: 'integer', required: true, min: 1, max: 9, default: 2 },
        { name: 'canary', title: 'Canary first', type: 'boolean', required: false, default: true },
        { name: 'note', title: 'Release note', type: 'string', required: false },
      ],
    },
  },
  confirm: { subject: { kind: 'confirm', question: 'Deploy 4.2.0 to production?' } },
  oversized: { subject: { kind: 'oversized', tool: 'Write', bytes: 3_400_000 } },
  finished: {
    subject: {
      kind: 'finished',
      message: 'Coupons now apply once, and all **214 tests** pass.\n\nDraft PR: https://git.example/shop/pull/482',
      durationMs: 754_000,
      running: ['npm run dev'],
    },
  },
  failed: { subject: { kind: 'failed', reason: 'rate_limit', message: 'The limit resets at 15:00.' } },
  attention: { subject: { kind: 'attention', message: 'A background agent needs your input' } },
  message: {
    subject: {
      kind: 'message',
      title: 'Backup finished',
      text: '41 GB in 12 minutes.',
      priority: 4,
      tags: ['nightly', 'db'],
      click: 'https://status.example/backups',
    },
  },
  unknown: {
    subject: { kind: 'command', command: 'make release', directory: '/srv/shop', runAs: 'root' },
  } as unknown as Body,
} satisfies Record<string, Body>
