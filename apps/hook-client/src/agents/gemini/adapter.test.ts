import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { gemini } from './adapter.ts'

const occasion = (name) =>
  gemini.read(JSON.parse(readFileSync(`test/fixtures/gemini/${name}.json`, 'utf8')), {}, process.pid)
const prompt = (subject) => ({ type: 'prompt', body: { subject } })

test.each([
  ['AfterAgent', { type: 'stopped', message: 'Hi' }],
  ['AfterAgent.failed', { type: 'stopped', message: '' }],
  ['SessionEnd', { type: 'closed' }],
  ['Notification.exec', prompt({ kind: 'command', command: 'touch a; sleep 3', directory: '/home/user/project' })],
  ['Notification.edit', prompt({ kind: 'file', action: 'edit', diff: '@@ -1,3 +1,3 @@\n one\n-two\n+2\n three' })],
  ['Notification.mcp', { body: { subject: { kind: 'tool', target: 'shop' }, incomplete: 'arguments' } }],
  ['Notification.info', prompt({ kind: 'attention', message: expect.stringMatching(/Web Fetch: Read http/) })],
  ['Notification.ask_user', prompt({ kind: 'attention', message: 'Ask User' })],
])('%s is read without its transcript', async (name, wanted) => {
  expect(await occasion(name)).toMatchObject({ ...wanted, origin: { agent: 'Gemini CLI' } })
})

test("a conversation stays one when the session's id changes", async () => {
  const [asked, finished] = [await occasion('Notification.exec'), await occasion('AfterAgent.failed')]
  expect(asked?.origin.conversation).toBe(finished?.origin.conversation)
})
