import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bash, tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { useScene } from './scene.ts'

describe.skipIf(missing('chromium', 'tmux'))('answering the real agent from the app', () => {
  const scene = useScene()
  const shown = (text) => scene.card(text).innerText()

  async function typeAndPress(text, option, label, words, button) {
    if (option) await scene.app.press(text, option)
    await scene.card(text).getByLabel(label, { exact: true }).fill(words)
    await scene.app.press(text, button)
  }

  test('a command can be edited, denied with a reason, or denied to stop the agent', async () => {
    const claude = await scene.open()
    await claude.submit(
      scene.model.script(
        bash('touch draft.txt'),
        bash('rm -r -f build'),
        bash('touch last.txt'),
        'Went on regardless.',
      ),
    )
    await typeAndPress('touch draft.txt', 'Edit and allow…', 'Command', 'touch edited.txt', 'Allow')

    await expect.poll(() => shown('rm -r -f build')).toMatch(/Deletes recursively/)
    expect(await shown('rm -r -f build')).toContain('Run a command')
    await typeAndPress('rm -r -f build', 'Deny with a reason…', 'Reason', 'そのビルドは残して', 'Deny')
    await scene.model.waitUntilTold('そのビルドは残して')

    await scene.app.press('touch last.txt', 'Deny and stop')
    await claude.waitFor('Interrupted')
    expect(await claude.screen()).not.toContain('Went on regardless.')
    expect(['edited.txt', 'draft.txt', 'last.txt'].filter((name) => existsSync(join(claude.project, name)))).toEqual([
      'edited.txt',
    ])
  })

  test('a file shows its diff, and a flag when it is outside the project', async () => {
    const claude = await scene.open()
    const [file_path, outside] = [join(claude.project, 'price.txt'), join(scene.sandbox.dir, 'outside.txt')]
    writeFileSync(file_path, 'currency: EUR\nprice: 10\n')
    const edit = tool('Edit', { file_path, old_string: 'price: 10', new_string: 'price: 12' })
    await claude.submit(
      scene.model.script(
        tool('Read', { file_path }),
        edit,
        tool('Write', { file_path: outside, content: 'far away\n' }),
        'Priced.',
      ),
    )
    await expect.poll(() => shown('price.txt')).toMatch(/currency: EUR.*price: 10.*price: 12/s)
    await scene.app.press('price.txt', 'Allow')
    await expect.poll(() => shown('outside.txt')).toMatch(/Outside the project.*far away/s)
    await scene.app.press('outside.txt', 'Deny')
    await claude.waitFor('Priced.')
    expect([readFileSync(file_path, 'utf8'), existsSync(outside)]).toEqual(['currency: EUR\nprice: 12\n', false])
  })

  test('a standing rule is spelled out, saved where the card says, and not asked again', async () => {
    const claude = await scene.open()
    await claude.submit(scene.model.script(bash('git init -q one'), bash('git init -q two'), 'Made both.'))
    await scene.app.press('git init -q one', 'Always allow…')
    expect(await shown('git init -q one')).toMatch(
      /any command that starts with git init.*Saved in \.claude\/settings\.local\.json/s,
    )
    await scene.app.press('git init -q one', 'Always allow')
    await claude.waitFor('Made both.')
    expect(readFileSync(join(claude.project, '.claude/settings.local.json'), 'utf8')).toContain('Bash(git init *)')
  })

  test('an MCP call shows its server and arguments, and its form can be filled in or declined', async () => {
    const claude = await scene.open({ mcp: true })
    const deploy = (service) => tool('mcp__shop__deploy', { service })
    await claude.submit(
      scene.model.script(
        tool('WebFetch', { url: 'https://docs.example.invalid/guide', prompt: 'Summarise' }),
        deploy('checkout'),
        deploy('search'),
      ),
    )
    await expect.poll(() => shown('docs.example.invalid')).toContain('Summarise')
    await scene.app.press('docs.example.invalid', 'Deny')
    await expect.poll(() => shown('checkout')).toMatch(/shop.*service.*checkout/s)
    await scene.app.press('checkout', 'Allow')
    await scene.card('Where should it go?').getByLabel('us', { exact: true }).click()
    await scene.app.press('Where should it go?', 'Send')
    await scene.model.waitUntilTold('"region":"us"')
    await scene.app.press(/service.*search/s, 'Allow')
    await scene.app.press('Where should it go?', 'Decline')
    await scene.model.waitUntilTold('"action":"decline"')
  })

  test('every part of a question in Japanese reaches the agent as chosen or typed', async () => {
    const claude = await scene.open()
    const ask = (question, multiSelect, ...labels) => ({
      question,
      header: '確認',
      multiSelect,
      options: labels.map((label) => ({ label, description: '候補' })),
    })
    const questions = [
      ask('どのデータベース?', false, 'Postgres', 'SQLite'),
      ask('どの検査?', true, '構文', '型', '動作'),
      ask('名前は?', false, '甲', '乙'),
    ]
    await claude.submit(scene.model.script(tool('AskUserQuestion', { questions })))
    const card = scene.card('どのデータベース?')
    for (const label of ['SQLite', '構文', '動作']) await card.getByLabel(label).click()
    await card.getByLabel('Your own answer').last().fill('「鈴」にして')
    await scene.app.press('どのデータベース?', 'Send')
    expect(await scene.model.waitUntilTold(/どのデータベース.*/)).toMatch(/SQLite.*構文, 動作.*「鈴」にして/)
  })

  test('a 50 KB plan can be sent back with comments, and once approved the agent leaves plan mode', async () => {
    const claude = await scene.open({ permissionMode: 'plan' })
    const steps = Array.from(
      { length: 1000 },
      (_, index) => `${index + 1}. Move table number ${index} to the new schema, with care`,
    ).join('\n')
    const planFile = () =>
      scene.model
        .told()
        .match(/\S+\/plans\/[\w-]+\.md/g)
        .at(-1)
    const write = (title) => () => tool('Write', { file_path: planFile(), content: `# ${title}\n\n${steps}\n` })
    await claude.submit(
      scene.model.script(
        write('First plan'),
        tool('ExitPlanMode'),
        write('Second plan'),
        tool('ExitPlanMode'),
        'Starting.',
      ),
    )
    await scene.card('First plan').getByRole('heading', { name: 'First plan' }).waitFor()
    await typeAndPress('First plan', 'Send back with comments…', 'Comments', 'Back up first', 'Send back')
    await scene.model.waitUntilTold('Back up first')
    await scene.app.press('Second plan', 'Approve')
    await scene.model.waitUntilTold(/approved your plan/)
    await claude.waitFor('Starting.')
    await claude.waitForGone('plan mode on')
  })

  test("a finished turn's notification leads to a box whose message wakes the agent, and leaves the terminal's draft alone", async () => {
    const claude = await scene.open()
    await claude.submit(scene.model.script('Opened [a draft PR](https://example.com/pull/7).', 'Tests added.'))
    const { page } = scene.app
    const find = async () => (await scene.browser.notifications(page)).findLast(({ body }) => body.includes('Opened'))
    await expect.poll(find).toBeDefined()
    await scene.app.openEvent((await find()).tag)
    const link = page.getByRole('link', { name: 'a draft PR' }).first()
    expect(await link.getAttribute('href')).toBe('https://example.com/pull/7')
    await claude.type('half a thought')
    await page.getByRole('textbox', { name: 'Message' }).fill('Now add the tests')
    await scene.app.tap('Send')
    await scene.model.waitUntilTold('Now add the tests')
    expect(await claude.waitFor('Tests added.')).toContain('half a thought')
  })

  test('an API error says which agent failed, and why', async () => {
    const claude = await scene.open()
    await claude.submit(scene.model.script({ status: 400 }))
    await expect
      .poll(scene.rings)
      .toContainEqual(expect.stringMatching(/shop-\w+: Claude Code · Failed.*The script says to fail/s))
  })
})
