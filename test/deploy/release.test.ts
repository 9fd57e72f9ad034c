// One release serves all of these. It is served on loopback, behind a redirect as on GitHub.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { basename, join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { admit, findNewcomer, sendAnswer } from '#protocol'
import { version } from '../../package.json'
import { shellLines } from '../docs/pages.ts'
import { testSandbox, useServices } from '../hook/desk.ts'
import { claudeIn } from '../rigs/claude.ts'
import { listen } from '../rigs/listen.ts'
import { CODE, waitForCard } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { bash, startModel } from '../rigs/model.ts'
import { missing, program, repository } from '../rigs/programs.ts'
import { builtClient, createSandbox } from '../rigs/sandbox.ts'
import { openTerminal } from '../rigs/terminal.ts'
import { put, read } from '../setup/workshop.ts'
import { NPM_VERSIONS, npmEnv, npmOfVersion, shell } from './source.ts'

const EXECUTABLE = `nodbell-${process.platform}-${process.arch}`
const TARBALL = `nodbell-${version}.tgz`
const services = useServices()
const sha256 = (content) => createHash('sha256').update(content).digest('hex')
let site, release, server, address
/** What the server gives in place of a file of the release: other content, or a function that answers. */
let replaced = {}

beforeAll(async () => {
  site = await createSandbox()
  release = join(site.dir, 'release')
  server = await listen(
    createServer(({ url }, response) => {
      const name = basename(url)
      if (url.startsWith('/latest/')) return response.writeHead(302, { location: `/files/${name}` }).end()
      if (typeof replaced[name] === 'function') return replaced[name](response)
      if (!replaced[name] && !existsSync(join(release, name))) return response.writeHead(404).end()
      response.end(replaced[name] ?? readFileSync(join(release, name)))
    }),
  )
  address = `${server.origin}/latest`
  const env = { ...npmEnv(site), NODBELL_RELEASE_URL: address }
  await shell(site, `node_modules/.bin/tsx scripts/release.ts ${release}`, { cwd: repository, env })
}, 300_000)
afterEach(() => {
  replaced = {}
})
afterAll(() => Promise.all([server.stop(), site.stop()]))

/** The same server, under a name that is not taken for loopback. */
const untrusted = () => `http://[::ffff:127.0.0.1]:${server.port}/files`

function publish(name, content) {
  replaced = { [name]: content, SHA256SUMS: `${sha256(content)}  ${name}\n` }
}
const clientOfVersion = (other) => read(builtClient).replace(`version = "${version}"`, `version = "${other}"`)
const cutShort = (response) => response.writeHead(200, { 'content-length': 9999 }).write('#!', () => response.destroy())

/** A sandbox with the system's programs and the agent on its PATH, but no Node. */
async function boxWithoutNode() {
  const sandbox = await testSandbox()
  const folder = join(sandbox.dir, 'system')
  mkdirSync(folder)
  const programs = ['/bin', '/usr/bin'].flatMap((from) => readdirSync(from).map((name) => [name, join(from, name)]))
  for (const [name, path] of new Map([...programs, ['claude', realpathSync(join(sandbox.bin, 'claude'))]])) {
    if (!/^(node|nodejs|npm|npx)$/.test(name)) symlinkSync(path, join(folder, name))
  }
  sandbox.env.PATH = folder
  return { sandbox, installed: join(sandbox.home, '.local/bin/nodbell') }
}

test('a release has a checksum for each file, and names what it bundles', async () => {
  const files = ['install.sh', 'licenses.txt', TARBALL, EXECUTABLE, 'nodbell.cdx.json', 'nodbell.cjs']
  expect(read(join(release, 'SHA256SUMS')).trim().split('\n').sort()).toEqual(
    files.map((name) => `${sha256(readFileSync(join(release, name)))}  ${name}`).sort(),
  )
  const { components } = JSON.parse(read(join(release, 'nodbell.cdx.json')))
  expect(components.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['hpke', 'hono', 'preact', '@electric-sql/pglite', 'node']),
  )
  const notices = read(join(release, 'licenses.txt'))
  expect(components.filter(({ name, version }) => !notices.includes(`${name} ${version}`))).toEqual([])
})

test.skipIf(missing('actionlint', 'shellcheck'))('the workflow and install.sh pass their linters', async () => {
  const lint = `${program('actionlint')} -shellcheck ${program('shellcheck')} .github/workflows/*.yml`
  expect(await shell(site, `${lint}; ${program('shellcheck')} install.sh`, { cwd: repository })).toBe('')
})

describe.skipIf(missing('curl', 'tmux'))('install.sh', () => {
  test("takes a box without Node, by the manual's one line, to the agent's first answer and an upgrade", async () => {
    const [{ sandbox, installed }, model] = [await boxWithoutNode(), await startModel()]
    const phone = await firstDevice(relayAt(services.relay.origin), await services.relay.newInvite())
    const line = shellLines('docs/getting-started.md')
      .find((each) => each.includes('install.sh | sh'))
      .replaceAll('RELEASE_URL', address)
      .replace('https://bell.example.com', services.relay.origin)
    const terminal = await openTerminal(sandbox, 'sh', ['-c', line])
    await admit(phone, await findNewcomer(phone, (await terminal.waitFor(CODE)).match(CODE)[0], 'machine'))
    await terminal.waitFor('[y/n]')
    await terminal.press('y', 'Enter')
    await waitForCard(phone, ({ preview }) => preview.title === 'Paired')

    const claude = await claudeIn(sandbox, model).open()
    await claude.submit(model.script(bash('touch made.txt'), 'Made it.'))
    await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.request), { kind: 'allow' })
    await claude.waitFor('Made it.').finally(model.stop)
    expect(existsSync(join(sandbox.project, 'made.txt'))).toBe(true)

    const newer = Buffer.concat([readFileSync(installed), Buffer.from('newer')])
    publish(EXECUTABLE, newer)
    await shell(sandbox, '"$NODBELL_HOME/bin/nodbell" upgrade')
    const sizes = [installed, join(sandbox.nodbellHome, 'bin/nodbell.bin')].map((file) => statSync(file).size)
    expect(sizes).toEqual([newer.length, newer.length])
  })

  test.each([
    ['a cut download', () => [], () => (replaced = { [EXECUTABLE]: cutShort }), 'Could not get'],
    ['a wrong checksum', () => [], () => (replaced = { [EXECUTABLE]: 'echo 1.0.0' }), 'checksum'],
    ['an executable that does not start', () => [], () => publish(EXECUTABLE, 'exit 1'), 'does not start'],
    ['a release for other machines', () => [], () => publish('nodbell-plan9-mips', 'x'), 'has no'],
    ['plain HTTP', () => ['--from', untrusted()], () => {}, 'not encrypted'],
  ])('keeps the old client after %s', async (_, args, arrange, cause) => {
    const sandbox = await testSandbox()
    const old = put(join(sandbox.home, '.local/bin/nodbell'), 'old')
    arrange()
    expect(await sandbox.run('sh', [join(release, 'install.sh'), ...args()])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    })
    expect([read(old), readdirSync(join(old, '..'))]).toEqual(['old', ['nodbell']])
  })
})

describe('upgrade', () => {
  /** A copy of the one file, with hooks for this project only. */
  async function copiedClient() {
    const sandbox = await testSandbox()
    const file = put(join(sandbox.home, 'tools/nodbell.cjs'), read(builtClient))
    await shell(sandbox, `node ${file} install --scope local`)
    const nodbell = (...args) => sandbox.run(join(sandbox.nodbellHome, 'bin/nodbell'), args)
    return { sandbox, file, nodbell }
  }

  test('asks for a source once, replaces the client and what the hooks run, and adds no hooks', async () => {
    const { sandbox, file, nodbell } = await copiedClient()
    expect(await nodbell('upgrade')).toMatchObject({ code: 64, stderr: expect.stringContaining('upgrade SOURCE') })
    publish('nodbell.cjs', clientOfVersion('9.0.0'))
    expect((await nodbell('upgrade', address)).stdout).toContain(`from ${version} to 9.0.0`)
    publish('nodbell.cjs', clientOfVersion('10.0.0'))
    expect((await nodbell('upgrade')).code).toBe(0)
    expect([(await nodbell('--version')).stdout, await shell(sandbox, `${file} --version`)]).toEqual([
      '10.0.0\n',
      '10.0.0\n',
    ])
    expect(existsSync(join(sandbox.claudeConfig, 'settings.json'))).toBe(false)
  })

  test('leaves the old client working after any bad download', async () => {
    const { file, nodbell } = await copiedClient()
    put(join(file, '../.nodbell-source'), address)
    const elsewhere = (response) => response.writeHead(302, { location: untrusted() }).end()
    for (const [arrange, cause] of [
      [() => (replaced = { 'nodbell.cjs': cutShort }), 'Could not get'],
      [() => (replaced = { 'nodbell.cjs': clientOfVersion('9.0.0') }), 'checksum'],
      [() => (replaced = { SHA256SUMS: elsewhere }), 'only over https'],
      [() => publish('nodbell.cjs', 'syntax error'), 'does not start'],
      [() => publish('nodbell.cjs', clientOfVersion('0.0.1')), 'To go back'],
    ]) {
      arrange()
      expect(await nodbell('upgrade')).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
    }
    expect(read(file) === read(builtClient)).toBe(true)
    expect(readdirSync(join(file, '..'))).toEqual(['.nodbell-source', 'nodbell.cjs'])
  })

  test('pulls and builds in a clone', async () => {
    const sandbox = await testSandbox()
    const upstream = join(sandbox.dir, 'upstream')
    const build = 'mkdir -p dist && cp apps/hook-client/built.cjs dist/nodbell.cjs'
    const commit = (client) => {
      put(join(upstream, 'apps/hook-client/built.cjs'), client)
      return shell(sandbox, 'git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a', {
        cwd: upstream,
      })
    }
    put(join(upstream, 'package.json'), JSON.stringify({ scripts: { build } }))
    await commit(read(builtClient))
    await shell(sandbox, `git clone -q ${upstream} . && ${build}`)
    await commit(clientOfVersion('9.0.0'))
    expect(await shell(sandbox, 'node dist/nodbell.cjs upgrade', { env: npmEnv(sandbox) })).toContain('to 9.0.0')
  })
})

test.each(NPM_VERSIONS)('npm %s installs the tarball with no script and no registry', async (npm) => {
  const sandbox = await testSandbox()
  const env = { ...(await npmOfVersion(sandbox, npm)), npm_config_offline: 'true' }
  const line = shellLines('docs/getting-started.md').find((each) => each.endsWith('.tgz'))
  expect(await shell(sandbox, `${line.replace('VERSION', version)} 2>&1`, { cwd: release, env })).not.toContain(
    'script',
  )
  expect(await shell(sandbox, 'nodbell --version; nodbell-relay --help', { env })).toContain(`${version}\nUsage`)
  if (npm === NPM_VERSIONS.at(-1)) expect(await shell(sandbox, 'nodbell upgrade', { env })).toContain('newest')
})

test('the audit fails for a library that ships, and for no other', async () => {
  const advisory = { id: 1, url: 'about:blank', title: 'A hole', severity: 'high', vulnerable_versions: '*' }
  const audit = async (vulnerable) => {
    replaced = {
      bulk: JSON.stringify({ [vulnerable]: [advisory] }),
      [vulnerable]: JSON.stringify({ name: vulnerable, versions: {} }),
    }
    const env = { ...npmEnv(site), npm_config_registry: server.origin, npm_config_cache: join(site.dir, 'cache') }
    return site.run('node_modules/.bin/tsx', ['scripts/audit.ts'], { cwd: repository, env })
  }
  expect(await audit('hpke')).toMatchObject({ code: 1, stdout: expect.stringContaining('hpke: high: A hole') })
  expect(await audit('axe-core')).toMatchObject({ code: 0, stdout: expect.stringContaining('No advisories') })
})
