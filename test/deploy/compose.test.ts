import { chownSync, copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { relayAt } from '../../apps/hook-client/src/machine/network.ts'
import { testSandbox } from '../hook/desk.ts'
import { freePort } from '../rigs/listen.ts'
import { startPostgres } from '../rigs/postgres.ts'
import { missing, program, repository } from '../rigs/programs.ts'
import { startRelay } from '../rigs/relay.ts'
import { askAndAllow, doMainJob } from './main-job.ts'

/** What Compose makes of the file, in a folder whose .env holds these lines. */
async function compose(dotEnv) {
  const sandbox = await testSandbox()
  copyFileSync(join(repository, 'docker-compose.yml'), join(sandbox.project, 'docker-compose.yml'))
  writeFileSync(join(sandbox.project, '.env'), dotEnv)
  const { stdout, stderr } = await sandbox.run(program('docker-compose'), ['config', '--format=json'])
  return { stderr, project: sandbox.project, services: stdout && JSON.parse(stdout).services }
}

describe.skipIf(missing('docker-compose'))('the compose file', () => {
  test('needs only the domain, holds no password, and opens only Caddy to the world', async () => {
    const { services, stderr, project } = await compose('NODBELL_DOMAIN=bell.example.com\r\n')
    expect(stderr).toBe('')
    expect(JSON.stringify(services)).not.toMatch(/password/i)
    expect(services.postgres).toMatchObject({ network_mode: 'none' })
    expect(services.postgres).not.toHaveProperty('ports')
    expect(services.relay).toMatchObject({
      read_only: true,
      ports: [{ host_ip: '127.0.0.1', target: 8787 }],
      environment: { NODBELL_PUBLIC_URL: 'https://bell.example.com' },
      volumes: [{ source: 'postgres-socket', target: services.relay.environment.PGHOST }],
    })
    expect(services.caddy.volumes.map(({ source }) => source)).not.toContain('postgres-socket')
    expect(existsSync(services.caddy.volumes[0].source.replace(project, repository))).toBe(true)
  })

  test('builds the relay unless it is given a published image', async () => {
    const domain = 'NODBELL_DOMAIN=bell.example.com\n'
    expect((await compose(domain)).services.relay).not.toHaveProperty('image')
    const { relay } = (await compose(`${domain}NODBELL_IMAGE=registry.example/nodbell:1\n`)).services
    expect(relay.image).toBe('registry.example/nodbell:1')
  })

  // Only root can give a file to another user, and run a program with just the container's capabilities.
  test.skipIf(missing('caddy') || process.getuid() !== 0)(
    'lets Caddy read a Caddyfile that was cloned under umask 077',
    async () => {
      const [sandbox, { services }] = [await testSandbox(), await compose('NODBELL_DOMAIN=bell.example.com')]
      const file = join(sandbox.project, 'Caddyfile')
      writeFileSync(file, readFileSync(join(repository, 'deploy/Caddyfile')), { mode: 0o600 })
      chownSync(file, 1000, 1000)
      const adapt = (capabilities) => {
        const only = ['-all', ...capabilities.map((name) => `+${name.toLowerCase()}`)]
        return sandbox.run('setpriv', [`--bounding-set=${only}`, program('caddy'), 'adapt'], {
          env: services.caddy.environment,
        })
      }
      expect((await adapt([])).stderr).toContain('permission denied')
      expect((await adapt(services.caddy.cap_add)).stdout).toContain('bell.example.com')
    },
  )

  test('says what to set when there is no domain', async () => {
    expect((await compose('')).stderr).toContain('NODBELL_DOMAIN=bell.example.com')
  })

  test('leaves Caddy out under the profile own-proxy', async () => {
    const { services } = await compose('NODBELL_DOMAIN=bell.example.com\nCOMPOSE_PROFILES=own-proxy\n')
    expect(Object.keys(services)).toEqual(['postgres', 'relay'])
  })

  test.skipIf(missing('caddy', 'postgres', 'initdb'))(
    'has settings with which Caddy, the relay and Postgres do the main job over TLS, also after a restart',
    async () => {
      const [sandbox, port, postgres] = [await testSandbox(), await freePort(), await startPostgres()]
      onTestFinished(postgres.stop)
      const { services } = await compose(`NODBELL_DOMAIN=localhost:${port}`)
      await postgres.createDatabase(services.postgres.environment.POSTGRES_USER)
      const relay = await startRelay({ env: { ...services.relay.environment, ...postgres.socket } })
      onTestFinished(relay.stop)

      // The shipped file, under options that keep Caddy on loopback, with its own CA and away from any trust store.
      const local = [
        'admin off',
        'local_certs',
        'skip_install_trust',
        'default_bind 127.0.0.1',
        'auto_https disable_redirects',
      ]
      const caddyfile = `{\n${local.join('\n')}\n}\nimport "${join(repository, 'deploy/Caddyfile')}"\n`
      writeFileSync(join(sandbox.project, 'Caddyfile'), caddyfile)
      const caddy = (args, env) =>
        sandbox.start(program('caddy'), args, { env: { ...services.caddy.environment, ...env } })
      expect(await caddy(['validate']).exited).toMatchObject({ code: 0 })
      expect((await caddy(['adapt']).exited).stdout).toContain(`"dial":"relay:${services.relay.ports[0].target}"`)
      await caddy(['run'], { NODBELL_UPSTREAM: `127.0.0.1:${relay.port}` }).waitFor('certificate obtained successfully')

      const ca = join(sandbox.env.XDG_DATA_HOME, 'caddy/pki/authorities/local/root.crt')
      const origin = `https://localhost:${port}`
      expect(relay.logs).toContain(`Link: ${origin}/`)
      const front = relayAt(origin, { ca: readFileSync(ca, 'utf8') })
      const health = { method: 'GET', url: `${origin}/healthz`, headers: {}, timeoutMs: 5000 }
      await expect.poll(() => front.transport(health)).toMatchObject({ status: 200 })
      const phone = await doMainJob(sandbox, front, relay.invite, { args: ['--ca', ca] })
      await relay.restart()
      await askAndAllow(sandbox, phone, 'after the restart')
    },
  )
})
