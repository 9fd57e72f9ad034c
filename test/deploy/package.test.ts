// Two full installs serve all of these: the Dockerfile's, which packs and installs the package, and one from git.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { codeIn, read } from '../docs/pages.ts'
import { testSandbox } from '../hook/desk.ts'
import { freePort } from '../rigs/listen.ts'
import { relayAt } from '../rigs/members.ts'
import { prepareDataDir } from '../rigs/relay.ts'
import { createSandbox } from '../rigs/sandbox.ts'
import { buildImage, execForm } from './image.ts'
import { doMainJob, withClient } from './main-job.ts'
import { copySource, npmOfVersion, shell } from './source.ts'

const INSTALL_MS = 600_000
let site, image

beforeAll(async () => {
  site = await createSandbox()
  const repository = join(site.dir, 'nodbell')
  await copySource(repository, '.gitignore')
  const commit = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all'
  const install = codeIn(read('docs/getting-started.md').match(/^8\. .*/m)[0])[0].replace(
    'GIT_URL',
    `file://${repository}`,
  )
  const fromGit = shell(site, `${commit} && cd .. && ${install} && rm -rf nodbell`, {
    cwd: repository,
    env: await npmOfVersion(site, '12'),
  })
  ;[{ image }] = await Promise.all([buildImage(site), fromGit])
}, INSTALL_MS)
afterAll(() => site.stop())

/** Starts a relay by this command, on a free port of loopback and a data folder that is ready. */
async function serve(sandbox, [command, ...args], { dataDir = join(sandbox.dir, 'data'), env: more, cwd } = {}) {
  await prepareDataDir(dataDir)
  const env = { ...more, HOST: '127.0.0.1', PORT: `${await freePort()}`, NODBELL_DATA_DIR: dataDir }
  const process = sandbox.start(command, args, { env, cwd })
  const invite = await process.waitFor(/(?<=Code: )\S+(?=\n)/)
  return { process, env, invite, relay: relayAt(`http://localhost:${env.PORT}`) }
}

describe('the image, which holds the package from npm pack,', () => {
  const installed = (path) => join(image.root, 'usr/local', path)

  test('does the main job, writes only to its volume, and has a health check that tells', async () => {
    const sandbox = await testSandbox()
    const stamp = join(sandbox.dir, 'stamp')
    const dataDir = join(image.root, image.env.NODBELL_DATA_DIR)
    writeFileSync(stamp, '')
    const inside = { ...image.env, HOME: image.root, TMPDIR: image.root, PATH: `${installed('bin')}:${sandbox.bin}` }
    const command = [...execForm(image.says.ENTRYPOINT), ...execForm(image.says.CMD)]
    const { process, env, relay, invite } = await serve(sandbox, command, { dataDir, env: inside, cwd: image.root })
    const [checker, ...check] = execForm(image.says.HEALTHCHECK)

    await doMainJob(withClient(sandbox, installed('bin/nodbell')), relay, invite)
    expect(await (await fetch(relay.origin)).text()).toContain('name="nodbell-relay"')
    expect((await sandbox.run('nodbell-relay', ['invite'], { env })).stdout).toContain('Code: ')
    expect((await sandbox.run(checker, check, { env })).code).toBe(0)
    expect((await process.kill('SIGTERM')).code).toBe(0)
    expect((await sandbox.run(checker, check, { env })).code).toBe(1)

    expect(await shell(sandbox, `find ${image.root} -path ${dataDir} -prune -o -newer ${stamp} -print`)).toBe('')
    expect(image.says).toMatchObject({ USER: '1000:1000', VOLUME: image.env.NODBELL_DATA_DIR })
  })

  test('has a client that works as one file, with only Node beside it', async () => {
    const [host, bare] = [await testSandbox(), await testSandbox()]
    const { relay, invite } = await serve(host, [installed('bin/nodbell-relay')])
    cpSync(installed('lib/node_modules/nodbell/dist/nodbell.cjs'), join(bare.project, 'nodbell.cjs'))
    const startNodbell = (args, options) =>
      bare.start(process.execPath, ['nodbell.cjs', ...args], { ...options, env: { ...options.env, PATH: '' } })
    await doMainJob({ ...bare, startNodbell }, relay, invite, { install: true })
    expect(readFileSync(join(bare.claudeConfig, 'settings.json'), 'utf8')).toContain('PermissionRequest')
  })

  test.each([
    ['client', 'hpke'],
    ['relay', 'hono'],
    ['web', 'preact'],
  ])('carries the licences of what the %s bundles', (part, library) => {
    const notices = readFileSync(installed(`lib/node_modules/nodbell/dist/licenses/${part}.txt`), 'utf8').split(
      /^-{80}$/m,
    )
    expect(notices.find((notice) => notice.trim().startsWith(`${library} `))).toContain('Copyright')
  })
})

test('the package that npm 12 installed from a git URL does the main job, and knows its source', async () => {
  const sandbox = await testSandbox()
  const bin = (name) => join(site.dir, 'prefix/bin', name)
  const { relay, invite } = await serve(sandbox, [bin('nodbell-relay')])
  await doMainJob(withClient(sandbox, bin('nodbell')), relay, invite)
  const upgrade = await sandbox.run(bin('nodbell'), ['upgrade'])
  expect(upgrade).toMatchObject({ code: 1, stdout: `Upgrading from git+file://${join(site.dir, 'nodbell')}\n` })
  expect((await sandbox.run(bin('nodbell'), ['--version'])).code).toBe(0)
})
