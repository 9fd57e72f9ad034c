import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { limits } from '#protocol'
import { relayAt } from '../../apps/hook-client/src/machine/network.ts'
import { printed, testSandbox, useServices } from '../hook/desk.ts'
import { openInvite } from '../rigs/app.ts'
import { startBalancer } from '../rigs/balancer.ts'
import { makeCertificate } from '../rigs/certificate.ts'
import { startChromium } from '../rigs/chromium.ts'
import { freePort } from '../rigs/listen.ts'
import { pairInApp, startHook } from '../rigs/machine.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'
import { missing, program, repository } from '../rigs/programs.ts'
import { askAndAllow, doMainJob } from './main-job.ts'

const services = useServices()

test.skipIf(missing('nginx', 'openssl'))(
  'the nginx recipe carries the main job, and a request near the limit',
  async () => {
    const { relay } = services
    await relay.restart({ NODBELL_TRUST_PROXY: '1' })
    const [sandbox, port, { key, cert }] = [await testSandbox(), await freePort(), await makeCertificate()]
    const site = readFileSync(join(repository, 'deploy/nginx.conf'), 'utf8')
      .replace('127.0.0.1:8787', `127.0.0.1:${relay.port}`)
      .replace(/listen 443 ssl;\s+listen \[::\]:443 ssl;/, `listen 127.0.0.1:${port} ssl;`)
      .replaceAll('/etc/letsencrypt/live/bell.example.com/', '')
    expect(site.match(/listen .*/g)).toEqual([`listen 127.0.0.1:${port} ssl;`])
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`)
    const main = `daemon off; master_process off; pid pid; error_log stderr; events {}
    http { access_log off; ${temporary.join(' ')}\n${site} }`
    for (const [name, text] of Object.entries({ 'nginx.conf': main, 'fullchain.pem': cert, 'privkey.pem': key }))
      writeFileSync(join(sandbox.project, name), text)
    const args = ['-p', sandbox.project, '-c', 'nginx.conf', '-e', 'stderr']
    expect((await sandbox.run(program('nginx'), [...args, '-t'])).stderr).toContain('test is successful')
    sandbox.start(program('nginx'), args)

    const front = relayAt(`https://localhost:${port}`, { ca: cert })
    const health = { method: 'GET', url: `${front.origin}/healthz`, headers: {}, timeoutMs: 5000 }
    await expect.poll(() => front.transport(health)).toMatchObject({ status: 200 })
    const phone = await doMainJob(sandbox, front, await relay.newInvite(), { args: ['--ca', 'fullchain.pem'] })
    await askAndAllow(sandbox, phone, `echo ${'x'.repeat(limits.bodyBytes * 0.95)}`)
  },
)

test.skipIf(missing('chromium'))(
  'the long poll and the change feed survive a proxy that buffers responses and cuts idle connections',
  async () => {
    const buffering = await startMiddleman(services.relay.origin)
    const cutting = await startBalancer([buffering.port], 2500)
    const [sandbox, browser] = [await testSandbox(), await startChromium()]
    onTestFinished(() => Promise.all([browser.stop(), cutting.stop(), buffering.stop()]))
    const origin = `http://localhost:${cutting.port}`
    const app = await openInvite(browser, origin, await services.relay.newInvite())
    await pairInApp(sandbox, app, origin)

    async function cutTwice(path) {
      const parked = () => buffering.traffic.filter((call) => path.test(call.path) && !call.received).length
      const before = parked()
      await expect.poll(parked).toBeGreaterThan(Math.max(before + 1, 2))
    }
    await cutTwice(/inbox$/)
    const hook = startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command: 'make deploy' } }))
    await app.card('make deploy').waitFor()
    await cutTwice(/links.*poll$/)
    await app.press('make deploy', 'Allow')
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
    await expect.poll(() => app.card('make deploy').getAttribute('data-status')).toBe('delivered')
    expect(cutting.cuts).toBeGreaterThanOrEqual(4)
  },
)
