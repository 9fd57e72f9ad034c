import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import {
  attachmentLine,
  checkPasskey,
  describeFile,
  downloadFile,
  instructionChallenge,
  MiB,
  randomId,
  uploadFile,
  utf8,
} from '#protocol'
import { commandBody, send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { startPushService } from '../rigs/push-service.ts'
import { quickPush } from '../rigs/quick-push.ts'
import { sendReceipt } from '../rigs/sending.ts'
import { until } from '../rigs/until.ts'
import { deliver, startAccount } from './account.ts'
import { axeFindings } from './axe.ts'
import { bodies } from './bodies.ts'
import { playLink, refused, taken } from './link.ts'

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

describe.skipIf(missing('chromium'))('remote control', () => {
  let service, account, app, machine, link, page
  beforeAll(async () => {
    service = await startPushService()
    account = await startAccount(
      { screen: 'small-phone', push: quickPush(service) },
      { env: { NODBELL_PUSH_HOSTS: service.origin } },
    )
    ;({ app, machine } = account)
    page = app.page
    link = await playLink(machine, machine.self.id)
  })
  afterEach(() => {
    link.on = {}
    expect(account.faults).toEqual([])
  })
  afterAll(async () => {
    await link?.stop()
    await account?.stop()
    await service?.stop()
  })

  const shows = (text) => page.getByRole('main').getByText(text).first().waitFor()
  const box = () => page.getByRole('textbox', { name: 'Message' })
  const entry = (kind, id, text) => ({ kind, id, text, at: Date.now() - 1 })
  const screenful = () => Array.from({ length: 20 }, (_, step) => entry('prompt', `${step}`, `Step ${step}.`))
  const notice = (name, body) =>
    send(machine, { conversation: name, request: false, urgency: 'normal', context: { agent: 'Claude Code' }, body })
  const isAboveDock = async (part) => (await part.boundingBox()).y < (await page.locator('.dock').boundingBox()).y
  const passesAxe = async () => expect(await axeFindings(page)).toEqual([])

  async function open(name, status = {}, firstPiece = {}, on = link) {
    const conversation = await on.converse(name, status, firstPiece)
    await app.go(conversation.route)
    await page.getByRole('heading', { name }).waitFor()
    return conversation
  }

  async function say(text) {
    await box().fill(text)
    await app.button('Send').click()
  }

  async function attach(file) {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), app.button('Attach').click()])
    await chooser.setFiles(file)
  }

  const textFile = (name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(`This is ${name}`) })

  async function offerFile(bytes, name, type, event?: string) {
    const file = await describeFile(bytes, name, type)
    await uploadFile(machine, file, bytes, { event })
    return file
  }

  describe('the feed', () => {
    test('shows prompts, streaming text and tool calls that open, and stops when nobody looks', async () => {
      const usage = { model: 'opus', mode: 'auto', contextTokens: 50_000, contextWindow: 200_000, costUsd: 0.5 }
      const entries = [...screenful(), entry('prompt', 'p', 'Fix the cart')]
      const conversation = await open('Watching', { state: 'working', turn: 't' }, { entries, usage })
      await shows('Fix the cart')
      await shows('opus · Auto mode · 25% context · $0.50')
      await conversation.feed({ streaming: 'I will **run' })
      await shows('I will')

      const call = { kind: 'tool', id: 'c', at: Date.now() - 12_000, name: 'Bash', summary: 'npm test' }
      const running = { ...call, state: 'running', subagent: 'Check totals' }
      await conversation.feed({ streaming: '', entries: [entry('text', 's', 'I will **run** it.'), running] })
      const line = page.getByRole('button', { name: /Bash npm test/ })
      await expect.poll(() => line.innerText()).toMatch(/1\d s/)
      await shows('Check totals')
      expect(await page.getByText('I will').count()).toBe(1)

      link.on.detail = () => taken({ input: 'npm test -- cart' })
      await line.click()
      await shows('npm test -- cart')
      link.on.detail = () => taken({ input: 'npm test -- cart', result: '214 passed' })
      await conversation.feed({ entries: [{ ...call, state: 'done' }] })
      await shows('214 passed')
      await expect.poll(() => isAboveDock(page.getByText('214 passed'))).toBe(true)
      await passesAxe()

      await app.go()
      await expect.poll(conversation.watchers).toBe(0)
    })

    test('gives a call and its request one line, unless the request has more to tell', async () => {
      const commands = ['make allowed', 'make denied', 'make typed', 'make raced', 'make edited']
      const call = (summary) => ({ kind: 'tool', id: summary, at: Date.now(), name: 'Bash', summary, state: 'done' })
      const entries = commands.map(call).with(1, { ...call('make denied'), state: 'failed' })
      await open('Asking', {}, { entries })
      const ask = (entry) =>
        send(machine, { conversation: 'Asking', body: { ...commandBody(entry), entry, takes: ['edit'] } })
      const lines = async () =>
        (await page.locator('.one-line').allTextContents()).map((line) => line.replaceAll(/\s+/g, ' '))

      const allowed = await ask('make allowed')
      await app.press('make allowed', 'Allow')
      await deliver(machine, allowed)
      await expect.poll(() => page.locator(':focus').textContent()).toBe('Bash make allowed Allowed')
      const denied = await ask('make denied')
      await app.press('make denied', 'Deny')
      await deliver(machine, denied)
      const raced = await ask('make raced')
      await app.press('make raced', 'Deny')
      await deliver(machine, raced)
      await sendReceipt(machine, (await ask('make typed')).draft.id, { state: 'withdrawn', reason: 'terminal' })
      const edited = await ask('make edited')
      await app.press('make edited', 'Edit and allow…')
      await app.card('make edited').getByRole('textbox').fill('make better')
      await app.tap('Allow')
      await deliver(machine, edited)
      await expect
        .poll(lines)
        .toEqual([
          'Bash make allowed Allowed',
          'Bash make denied Denied',
          'Bash make typed',
          'Bash make raced',
          'Bash make edited',
          'Denied make raced on Phone',
          'Edited and allowed make better on Phone',
        ])

      link.on.detail = () => taken({ input: 'make denied' })
      await app.button('Bash make denied Denied').click()
      await app.button('Denied make denied on Phone').click()
      await app.card('make denied').waitFor()
      await passesAxe()
    })

    test('has the task already, so a card in it does not repeat that', async () => {
      await open('Tasked', {}, { entries: [entry('prompt', 'p', 'Tidy the cart')] })
      const body = { ...commandBody('make tidy'), why: { task: 'Tidy the cart', said: 'It is untidy.' } }
      const { draft } = await send(machine, { conversation: 'Tasked', body })
      await expect.poll(() => app.card('make tidy').locator('.why').innerText()).toBe('Agent It is untidy.')
      await (await app.openEvent(draft.id)).getByText('Tidy the cart').waitFor()
      await sendReceipt(machine, draft.id, { state: 'withdrawn', reason: 'terminal' })
    })

    test('stays text, and loads nothing', async () => {
      const hostile = '<img src="/planted" onerror="document.title=1"> ![x](https://example.com/x.png)'
      const tool = { kind: 'tool', id: 'c', name: hostile, summary: hostile, state: 'done' }
      await open('Hostile', {}, { entries: [entry('prompt', 'p', hostile), entry('text', 's', hostile), tool] })
      await expect.poll(async () => (await page.getByRole('main').innerText()).match(/onerror/g)?.length).toBe(4)
      expect(await page.locator('main :is(img, script, iframe)').count()).toBe(0)
    })

    test('pages back as the user scrolls up, and keeps the rows in view where they are', async () => {
      const from = (first) =>
        Array.from({ length: 30 }, (_, at) => ({
          ...entry('prompt', `${first + at}`, `Step ${first + at}.`),
          at: first + at,
        }))
      link.on.page = ({ before }) => taken(before === '60' ? { entries: from(30), before: '30' } : { entries: from(0) })
      await open('Paging', {}, { entries: from(60), before: '60' })
      await shows('Step 89.')
      await page.evaluate(() => scrollTo(0, 0))
      await shows('Step 30.')
      const { y } = await page.getByText('Step 60.').boundingBox()
      expect(y).toBeGreaterThan(0)
      expect(y).toBeLessThan(300)
      expect(await page.getByText('Step 0.').count()).toBe(0)
      await page.evaluate(() => scrollTo(0, 0))
      await shows('Step 0.')
    })

    test('starts again after a gap, and never shows the piece that came after it', async () => {
      const conversation = await open('Gap', {}, { entries: [entry('text', 'a', 'First')] })
      await shows('First')
      conversation.firstPiece = { entries: [entry('text', 'a', 'First'), entry('text', 'b', 'Second')] }
      await conversation.feed({ entries: [entry('text', 'c', 'Out of turn')] }, true)
      await shows('Second')
      expect(await page.getByText('Out of turn').count()).toBe(0)
    })

    test('shows the files of a prompt by their names, and not by where the machine has put them', async () => {
      const names = ['desk.jpg', 'a "b": /c\n.txt']
      const lines = names.map((name, index) => attachmentLine(name, `/tmp/nodbell-1/attachment-${index + 1}`))
      await open('Showing files', {}, { entries: [entry('prompt', 'p', ['Like this', '', ...lines].join('\n'))] })
      await expect.poll(() => page.locator('.prompt').textContent()).toBe(`Like this${names.join('')}`)
    })

    test('shows an error once, though the card of the failed turn carries it too', async () => {
      const error = (id, text) => ({ ...entry('note', id, text), note: 'error' })
      const { message } = bodies.failed.subject
      await notice('Erring', bodies.failed)
      await open('Erring', {}, { entries: [error('a', 'The server is busy.'), error('b', message)] })
      await Promise.all([shows('The server is busy.'), app.card(message).waitFor()])
      expect(await page.getByRole('main').getByText(message).count()).toBe(1)
    })

    test('shows a prompt and a last message once, though events carry them too', async () => {
      await notice('Once', { subject: { kind: 'working', prompt: 'Count the orders' } })
      const entries = [entry('prompt', 'p', 'Count the orders'), entry('text', 's', 'There are 12.')]
      const changes = { files: 2, added: 10, removed: 3 }
      await notice('Once', { subject: { kind: 'finished', message: 'There are 12.', running: [], changes } })
      const conversation = await open('Once', {}, { entries })
      await page.locator('.divider', { hasText: 'Finished' }).waitFor()
      await page.getByRole('link', { name: '2 files changed +10 −3' }).waitFor()
      for (const text of ['Count the orders', 'There are 12.']) expect(await page.getByText(text).count()).toBe(1)

      // Once the feed has stopped, events go on from where it ended.
      await conversation.update({ can: ['say'] })
      await expect.poll(conversation.watchers).toBe(0)
      await notice('Once', { subject: { kind: 'finished', message: 'Now there are 13.', running: [] } })
      await shows('Now there are 13.')
      expect(await page.getByText('There are 12.').count()).toBe(1)
      expect(await page.getByText('2 files changed').count()).toBe(0)
    })
  })

  describe('a message', () => {
    test('is sending, then queued, then taken, and then gives way to its prompt', async () => {
      const conversation = await open('Saying')
      let resolve
      link.on.say = () =>
        new Promise((given) => {
          resolve = given
        })
      await say('そして "docs"')
      await shows('Sending…')
      expect(await box().inputValue()).toBe('')
      const { id, order } = await link.next('say')
      expect(order).toEqual({ kind: 'say', text: 'そして "docs"' })
      resolve({ state: 'queued' })
      await shows('Queued')
      await conversation.update({ messages: [{ id, state: 'taken' }] })
      await shows('Taken')
      await conversation.feed({ entries: [entry('prompt', 'p', order.text), entry('text', 's', 'On it.')] })
      await shows('On it.')
      expect(await page.getByText(order.text).count()).toBe(1)
    })

    test('comes into view, also below a request that waits', async () => {
      await open('Interrupting', {}, { entries: screenful() })
      await shows('Step 19.')
      const { draft } = await send(machine, { conversation: 'Interrupting' })
      onTestFinished(() => sendReceipt(machine, draft.id, { state: 'withdrawn', reason: 'terminal' }))
      await app.button('More options').waitFor()
      link.on.say = () => ({ state: 'queued' })
      await say('Why that?')
      await link.next('say')
      await expect.poll(() => isAboveDock(page.getByText('Queued'))).toBe(true)
    })

    test('that has no receipt is not confirmed, outlives a reload, shows on Home, and is sent again under the same id', async () => {
      await open('Silent')
      link.on.say = () => undefined
      await say('Are you there?')
      const first = await link.next('say')
      await page.reload()
      await shows('Not confirmed')
      await passesAxe()
      await app.go()
      await page.getByRole('link', { name: 'Message not confirmed · Are you there?' }).click()
      link.on = {}
      await app.button('Send again').click()
      expect(await link.next('say')).toMatchObject({ id: first.id, order: first.order })
      await shows('Taken')
    })

    test('that was queued is no longer called so once its link has gone', async () => {
      const other = await playLink(machine)
      other.on.say = () => ({ state: 'queued' })
      await open('Vanishing', { can: ['say'] }, {}, other)
      await say('Later, please')
      await shows('Queued')
      await other.stop()
      await shows('Not confirmed')
    })

    test('that is refused says why, and can be edited', async () => {
      await open('Refusing')
      link.on.say = () => refused('replies_off')
      await say('Go on')
      await link.next('say')
      await shows('nodbell config set replies on')
      await app.button('Edit').click()
      expect(await box().inputValue()).toBe('Go on')
    })

    test('that could not leave stays a draft, also after a reload and after the conversation has ended', async () => {
      const other = await playLink(machine)
      const conversation = await open('Cut off', { can: ['say'] }, {}, other)
      await page.route('**/instructions', (route) => route.abort())
      await say('Keep me')
      await shows('Your message was not sent')
      await page.unroute('**/instructions')
      await page.reload()
      expect(await box().inputValue()).toBe('Keep me')
      await other.stop()
      await shows('stays here as a draft')
      expect(await app.button('Send').isDisabled()).toBe(true)
      await conversation.update({ state: 'ended', can: [] })
      await shows('This conversation is over')
      expect(await box().inputValue()).toBe('Keep me')
    })

    test.each([
      [{ saysAs: 'note' }, 'as a note from a hook', 1],
      [{ can: ['watch'], restrictions: ['replies_off'] }, 'nodbell config set replies on', 0],
      [{ can: ['say'], restrictions: ['feed_off'] }, 'nodbell config set feed on', 1],
      [{ can: [], restrictions: ['not_agreed'] }, 'not allowed on this machine yet', 0],
    ])('with the status %j, the app says "%s" beforehand', async (status, text, boxes) => {
      await open(`Limited ${randomId()}`, status)
      await shows(text)
      expect(await box().count()).toBe(boxes)
    })
  })

  describe('steering', () => {
    test('Stop names the turn, and is offered only while there is one', async () => {
      const conversation = await open('Stopping', { state: 'working', turn: 'seven', can: ['say', 'stop'] })
      await app.button('Stop').click()
      expect(await link.next('stop')).toMatchObject({ conversation: conversation.id, order: { turn: 'seven' } })
      await conversation.update({ state: 'idle', turn: undefined })
      await app.button('Stop').waitFor({ state: 'detached' })
    })

    test('only the commands that the agent has are offered, and the screen follows a clear', async () => {
      const conversation = await open('Clearing', { can: ['say', 'files', 'compact', 'clear'] })
      await box().fill('Next task')
      await attach(textFile('next.txt'))
      await app.button('Commands').click()
      expect(await app.button('Plan mode').count()).toBe(0)
      await app.button('Clear…').click()
      await app.button('Clear').click()
      expect((await link.next('command')).order.name).toBe('clear')
      await conversation.update({ state: 'ended', can: [], next: (await link.converse('Cleared')).id })
      await page.getByRole('heading', { name: 'Cleared' }).waitFor()
      expect(await box().inputValue()).toBe('Next task')
      await app.button('Remove next.txt').waitFor()
    })

    test('a failed turn offers Continue', async () => {
      await notice('Failing', bodies.failed)
      await open('Failing', { failure: { reason: 'rate_limit' } })
      await app.button('Continue').click()
      expect((await link.next('say')).order.text).toBe('Please continue.')
    })

    test('"Allow once" names the very action that was blocked, and is offered only while the machine can do it', async () => {
      const event = await notice('Blocking', { ...commandBody('npm publish'), blocked: { reason: 'It publishes.' } })
      const conversation = await open('Blocking')
      await shows('Blocked by auto mode. It publishes.')
      expect(await app.button('Allow once').count()).toBe(0)
      await conversation.update({ blocked: [event.draft.id] })
      await app.tap('Allow once')
      const { order } = await link.next('allow_once')
      expect(order).toEqual({ kind: 'allow_once', event: event.draft.id, request: event.preview.body })
      await shows('Allowed once')
    })

    test('under a passkey policy a message is signed with the passkey, and Stop is not', async () => {
      const authenticator = await account.browser.addAuthenticator(page)
      await app.go('#/settings')
      await app.button('Create a passkey').click()
      await shows('Has a passkey')
      const roster = await machine.sync()
      const passkey = { level: 'flagged', since: roster.hashes.length }
      await open('Guarded', { passkey, state: 'working', turn: 't', can: ['say', 'stop'] })
      await say('Deploy it')
      const said = await link.next('say')
      await checkPasskey(roster, passkey, said.device, await instructionChallenge(said), said.assertion)

      await authenticator.setVerified(false)
      await say('And again')
      await shows('Your message was not sent')
      expect(await box().inputValue()).toBe('And again')
      await app.button('Stop').click()
      expect((await link.next('stop')).assertion).toBeUndefined()
    })
  })

  describe('files', () => {
    test('Changes lists the files, shows a diff, and quotes a tapped line into the message box', async () => {
      const files = [
        { path: 'src/total.ts', change: 'modified', added: 2, removed: 1 },
        { path: '.env', change: 'added', withheld: true },
      ]
      link.on.changes = () => taken({ files, total: 5 })
      link.on.diff = () => taken({ diff: bodies.file.subject.diff })
      await open('Changing')
      await box().fill('Why?')
      await app.button('Changes').click()
      await shows('And 3 more')
      await page.getByRole('button', { name: '.env' }).click()
      await shows('looks like a secret')
      await page.getByRole('button', { name: 'total.ts' }).click()
      await page.locator('[data-syntax="keyword"]').first().waitFor()
      await page.getByRole('button', { name: 'discount(cart)' }).click()
      await page.getByRole('button', { name: 'return sum' }).click()
      expect(await box().inputValue()).toBe(
        'Why?\nsrc/total.ts:14\n> return net - discount(cart)\nsrc/total.ts:13 (removed)\n> return sum(cart.items)\n',
      )
      await app.button('Send').click()
      await link.next('say')
      await page.locator('[data-message="taken"]', { hasText: 'Why?' }).waitFor()
      await passesAxe()
      link.on.changes = () => refused('no_git')
      await app.button('Refresh').click()
      await shows('not a git repository')
    })

    test('a picture that the agent names opens on a tap', async () => {
      link.on.file = async () => taken({ file: await offerFile(Buffer.from(PIXEL, 'base64'), 'shot.png', 'image/png') })
      await open('Naming', {}, { entries: [entry('text', 's', 'The screenshot is in `out/shot.png`.')] })
      await app.button('shot.png').click()
      expect((await link.next('file')).order.path).toBe('out/shot.png')
      await expect.poll(() => page.getByRole('img', { name: 'shot.png' }).evaluate((img) => img.naturalWidth)).toBe(1)
      await passesAxe()
      await app.button('Close').click()
    })

    test.each([
      ['page.html', 'text/html'],
      ['logo.svg', 'image/svg+xml'],
      ['posing.png', 'image/png'],
    ])('%s is shown as text, and its address can only be downloaded', async (name, type) => {
      const source = '<svg xmlns="http://www.w3.org/2000/svg" onload="document.title=1"/>'
      const id = randomId()
      const files = [await offerFile(utf8(source), name, type, id)]
      await send(machine, { id, request: false, urgency: 'none', body: { ...bodies.message, files } })
      await (await app.openEvent(id)).getByRole('button', { name }).click()
      const viewer = page.getByRole('dialog')
      await viewer.getByText(source).waitFor()
      expect(await viewer.locator('img, iframe, object, embed').count()).toBe(0)
      const address = await viewer.getByRole('link', { name: 'Download' }).getAttribute('href')
      const downloading = page.waitForEvent('download')
      await page.evaluate((to) => location.assign(to), address)
      await downloading
      await app.button('Close').click()
    })

    test('a photo is shrunk, and reaches the machine with the message', async () => {
      await open('Attaching')
      const photo = await page.evaluate(async () => {
        const canvas = new OffscreenCanvas(4000, 3000)
        canvas.getContext('2d').fillRect(0, 0, 2000, 3000)
        return [...new Uint8Array(await (await canvas.convertToBlob({ type: 'image/jpeg' })).arrayBuffer())]
      })
      await attach({ name: 'desk.jpg', mimeType: 'image/jpeg', buffer: Buffer.from(photo) })
      await app.button('Remove desk.jpg').waitFor()
      await say('Like this')
      const { text, files } = (await link.next('say')).order
      expect([text, files[0].name]).toEqual(['Like this', 'desk.jpg'])
      const size = await page.evaluate(
        (bytes) => createImageBitmap(new Blob([new Uint8Array(bytes)])).then(({ width, height }) => [width, height]),
        [...(await downloadFile(machine, files[0]))],
      )
      expect(size).toEqual([2048, 1536])
    })

    test('attached files outlive a reload, until they are removed, sent or deleted with their conversation', async () => {
      const { id } = await open('Keeping')
      const stored = () =>
        page.evaluate(async (key) => {
          const result = (request) =>
            new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)))
          const database = await result(indexedDB.open('nodbell'))
          const files = await result(database.transaction('values').objectStore('values').get(key))
          database.close()
          return files?.map(({ name }) => name)
        }, `attachments ${machine.self.id}.${id}`)
      await attach([textFile('kept.txt'), textFile('removed.txt')])
      await app.button('Remove removed.txt').click()
      await expect.poll(stored).toEqual(['kept.txt'])
      await page.reload()
      await app.button('Send').click()
      const { files } = (await link.next('say')).order
      expect(files).toMatchObject([{ name: 'kept.txt', type: 'text/plain' }])
      expect(await downloadFile(machine, files[0])).toEqual(utf8('This is kept.txt'))
      expect(await stored()).toBeUndefined()

      await attach(textFile('deleted.txt'))
      await expect.poll(stored).toEqual(['deleted.txt'])
      await app.button('Delete conversation').click()
      await app.button('Delete').click()
      await expect.poll(stored).toBeUndefined()
    })

    test('an upload shows its progress, and cancelling it keeps the message and frees the relay', async () => {
      await open('Cancelling')
      await box().evaluate(
        (area, size) => {
          const clipboardData = new DataTransfer()
          clipboardData.items.add(new File([new Uint8Array(size)], 'huge.bin'))
          area.dispatchEvent(new ClipboardEvent('paste', { clipboardData }))
        },
        25 * MiB + 1,
      )
      await shows('25 MiB at most')
      await attach({ name: 'dump.bin', mimeType: 'application/octet-stream', buffer: Buffer.alloc(MiB) })
      const isSecondPiece = (request) => request.method() === 'PUT' && request.postDataJSON().index === 1
      await page.route('**/files/*', (route) => isSecondPiece(route.request()) || route.continue())
      await say('Read this')
      await expect.poll(() => page.getByRole('progressbar').evaluate((bar) => bar.value)).toBe(0.5)
      const deleted = page.waitForResponse((response) => response.request().method() === 'DELETE')
      await app.button('Cancel').click()
      expect((await deleted).ok()).toBe(true)
      await page.unroute('**/files/*')
      await app.button('Remove dump.bin').waitFor()
      expect(await box().inputValue()).toBe('Read this')
    })
  })

  test("a notification's reply is a message, and one that is refused waits in the conversation", async () => {
    const conversation = await link.converse('Replying', { saysAs: 'note' })
    await app.go()
    await app.turnOnNotifications()
    await app.putAway()
    const { id } = (await notice('Replying', bodies.finished)).draft
    const shown = (tag) =>
      until(tag, async () => (await account.browser.notifications(page)).find((one) => one.tag === tag))
    expect((await shown(id)).actions).toEqual([{ action: 'reply', title: 'Reply' }])
    expect((await shown(id)).data).toEqual({ route: conversation.route })
    // No notification area on Linux that a test can drive has a reply box, so the worker is given the event itself.
    const reply = (text) =>
      account.browser.context
        .serviceWorkers()
        .at(-1)
        .evaluate(
          ([tag, reply]) => {
            const click = { action: 'reply', reply, notification: { tag, close() {} }, waitUntil() {} }
            dispatchEvent(Object.assign(new Event('notificationclick'), click))
          },
          [id, text],
        )
    await reply('Now the docs')
    expect(await link.next('say')).toMatchObject({ conversation: conversation.id, order: { text: 'Now the docs' } })
    link.on.say = () => refused('agent_refused')
    await reply('And the tests')
    expect((await shown(`unsent ${id}`)).title).toBe('Your message was not delivered')
    await page.reload()
    await app.go(conversation.route)
    await page.locator('[data-message="taken"]', { hasText: 'Now the docs' }).waitFor()
    await page.locator('[data-message="refused"]', { hasText: 'And the tests' }).waitFor()
  })

  describe('a new conversation', () => {
    const agents = [
      { name: 'claude', title: 'Claude Code' },
      { name: 'codex', title: 'Codex CLI' },
    ]

    test('says how to allow it where the machine has not, though another link is silent', async () => {
      const silent = await playLink(machine)
      silent.on.folders = () => undefined
      onTestFinished(silent.stop)
      link.on.folders = () => taken({ host: 'devbox', folders: [], agents })
      await app.go()
      await app.button('New conversation').click()
      await shows('devbox does not let devices start conversations')
      await shows('nodbell config set start-in')
    })

    test('keeps its task through a refusal, starts in the chosen project, and opens', async () => {
      link.on.folders = () => taken({ host: 'devbox', folders: [{ path: '/srv', projects: ['/srv/shop'] }], agents })
      link.on.start = () => refused('needs_terminal')
      await app.go()
      await app.button('New conversation').click()
      await page.getByLabel('Folder').selectOption('/srv/shop')
      await page.getByRole('combobox', { name: 'Agent' }).selectOption('codex')
      await say('Add coupons')
      await shows('Answer it on the machine')
      await passesAxe()
      await link.next('start')

      link.on.start = async () => taken({ conversation: (await link.converse('Add coupons')).id })
      await page.reload()
      await app.button('Send').click()
      const { order } = await link.next('start')
      expect(order).toEqual({ kind: 'start', folder: '/srv/shop', agent: 'codex', text: 'Add coupons' })
      await page.getByRole('heading', { name: 'Add coupons' }).waitFor()
    })

    test('one that was lost can be resumed', async () => {
      const conversation = await open('Resuming', { state: 'lost', can: ['resume'] })
      await app.button('Resume').click()
      expect((await link.next('resume')).conversation).toBe(conversation.id)
    })
  })
})
