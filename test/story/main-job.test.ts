import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bash, subagent, tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { useScene } from './scene.ts'

describe.skipIf(missing('chromium', 'tmux'))('with the real agent and a real browser', () => {
  const scene = useScene()
  const ringsOf = async (project) => (await scene.rings()).filter((ring) => ring.includes(project.split('/').pop()))

  test('the phone rings, Allow runs the command, Deny does not, and the last message rings', async () => {
    const claude = await scene.open()
    await claude.submit(
      scene.model.script(bash('touch allowed.txt'), bash('touch denied.txt'), 'I made one of the two.'),
    )
    await expect
      .poll(() => ringsOf(claude.project))
      .toEqual([expect.stringMatching(/^build-box \/ shop-\w+: touch allowed.txt$/)])
    await scene.app.press('touch allowed.txt', 'Allow')
    await scene.card('touch allowed.txt', 'delivered').waitFor()
    await scene.app.press('touch denied.txt', 'Deny')
    await scene.app.putAway()
    await expect.poll(() => ringsOf(claude.project)).toEqual([expect.stringContaining('I made one of the two.')])
    expect(['allowed.txt', 'denied.txt'].map((name) => existsSync(join(claude.project, name)))).toEqual([true, false])
  })

  test("the terminal's own prompt works while the phone rings, and closes the card while the command still runs", async () => {
    const claude = await scene.open()
    const command = 'touch started; until [ -e release ]; do sleep 0.1; done'
    await claude.submit(scene.model.script(bash(command), 'Released.'))
    await scene.card(command).waitFor()
    await claude.answer('Enter')
    await scene.card(command, 'withdrawn').getByText('Answered in the terminal').waitFor()
    await expect.poll(() => ringsOf(claude.project)).toEqual([])
    await expect.poll(() => existsSync(join(claude.project, 'started'))).toBe(true)
    writeFileSync(join(claude.project, 'release'), '')
    await claude.waitFor('Released.')
  })

  test('No in the terminal closes the card', async () => {
    const claude = await scene.open()
    await claude.submit(scene.model.script(bash('touch refused.txt')))
    await scene.card('touch refused.txt').waitFor()
    await claude.answer('Escape')
    await scene.card('touch refused.txt', 'withdrawn').waitFor()
    expect(existsSync(join(claude.project, 'refused.txt'))).toBe(false)
  })

  test("a subagent's request can be allowed from the phone, and its conversation finishes only after it", async () => {
    const claude = await scene.open()
    await claude.submit(
      scene.model.script(subagent(scene.model.script(bash('touch part.txt'))), 'It works in the background.'),
    )
    await scene.card('touch part.txt').waitFor()
    await claude.waitFor('It works in the background.')
    await scene.app.press('touch part.txt', 'Allow')
    await scene.app.putAway()
    await expect.poll(() => ringsOf(claude.project)).toEqual([expect.stringContaining('All done.')])
    expect(existsSync(join(claude.project, 'part.txt'))).toBe(true)
  })

  test("a subagent's prompt appears when the user asks for it at the terminal, and its card closes with it", async () => {
    const claude = await scene.open()
    await claude.submit(
      scene.model.script(
        subagent(scene.model.script(async () => claude.walkAway().then(() => bash('touch back.txt')))),
      ),
    )
    await scene.card('touch back.txt').waitFor()
    expect(await claude.screen()).not.toContain('Do you want to proceed')
    await claude.waitFor('waiting for an answer on your phone')
    await claude.answer('Enter')
    await claude.waitFor('Do you want to proceed')
    await scene.card('touch back.txt', 'handed_back').getByText('Answer in the terminal').waitFor()
    await claude.answer('Enter')
    await scene.card('touch back.txt', 'withdrawn').waitFor()
    await expect.poll(() => existsSync(join(claude.project, 'back.txt'))).toBe(true)
  })

  test('a call that is approved by itself does not ring, and "claude -p" rings when it ends', async () => {
    const file_path = join(scene.sandbox.project, 'notes.txt')
    writeFileSync(file_path, 'notes')
    expect(
      await scene.claude.print(scene.model.script(tool('Read', { file_path }), 'The notes are short.')),
    ).toMatchObject({ code: 0 })
    await expect.poll(() => ringsOf('project')).toEqual([expect.stringContaining('The notes are short.')])
  })

  test('"claude -p" is not stalled by a request, and its failure rings', async () => {
    expect(await scene.claude.print(scene.model.script(bash('touch script.txt'), { status: 400 }))).toMatchObject({
      code: 1,
    })
    expect(existsSync(join(scene.sandbox.project, 'script.txt'))).toBe(false)
    await expect
      .poll(scene.rings)
      .toEqual(
        expect.arrayContaining([
          expect.stringContaining('touch script.txt'),
          expect.stringContaining('The script says to fail'),
        ]),
      )
  })
})
