import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { admit, findNewcomer, sendAnswer } from '#protocol'
import { copySource, npmOfVersion, shell } from '../deploy/source.ts'
import { testSandbox } from '../hook/desk.ts'
import { freePort } from '../rigs/listen.ts'
import { CODE, waitForCard } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { read, shellLines } from './pages.ts'

test('the Japanese pages give the same commands as the English ones', () => {
  expect(shellLines('README.ja.md')).toEqual(shellLines('README.md'))
  expect(shellLines('docs/getting-started.ja.md')).toEqual(shellLines('docs/getting-started.md'))
})

test("the README's commands take a fresh clone to the first ring and the first answer, on npm 12", {
  timeout: 400_000,
}, async () => {
  const [start, runTests, install, pair, send, run, ask, ...others] = shellLines('README.md')
  // That one is what runs this.
  expect(read('.ci/run').split('\n')).toContain(runTests)
  expect(others).toEqual([])

  const sandbox = await testSandbox()
  await copySource(sandbox.project, '.gitignore')
  await shell(sandbox, 'git init -q')
  const port = String(await freePort())
  const env = { ...(await npmOfVersion(sandbox, '12')), PORT: port }
  const type = (line, input) => sandbox.start('sh', ['-c', line.replace('8787', port)], { env, input })

  const relay = type(`exec ${start}`)
  const invite = await relay.waitFor(/(?<=Code: )\S+(?=\n)/, 300_000)
  await relay.waitFor('A phone needs HTTPS')
  expect(existsSync(join(sandbox.project, 'test/rigs/agents/node_modules'))).toBe(false)
  const phone = await firstDevice(relayAt(`http://localhost:${port}`), invite)

  // The agent's machine has a clone of its own, in which nothing has been built.
  rmSync(join(sandbox.project, 'dist/nodbell.cjs'))
  await shell(sandbox, install, { env })
  const pairing = type(pair, 'y\n')
  await admit(phone, await findNewcomer(phone, await pairing.waitFor(CODE), 'machine'))
  expect(await pairing.exited).toMatchObject({ code: 0 })
  expect(readFileSync(join(sandbox.claudeConfig, 'settings.json'), 'utf8')).toContain('PermissionRequest')

  for (const line of [send, run]) await shell(sandbox, line, { env })
  for (const text of ['Paired', 'The backup is done', 'git gc'])
    await waitForCard(phone, ({ body }) => JSON.stringify(body).includes(text))
  const asking = type(ask, '')
  await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.request), { kind: 'allow' })
  expect((await asking.exited).stdout).toBe('yes\ndeploying\n')

  expect(await relay.kill('SIGTERM')).toMatchObject({ code: 0, stderr: expect.stringContaining('"stopping"') })
})
