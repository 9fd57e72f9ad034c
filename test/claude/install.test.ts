// The mod comes and goes with the hooks, and only where the real Claude Code accepts it.
import { cpSync, existsSync, readdirSync, renameSync, statSync, symlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { claudeIn } from '../rigs/claude.ts'
import { startModel } from '../rigs/model.ts'
import { missing, repository } from '../rigs/programs.ts'
import { diagnose, finding, openWorkshop, put, read } from '../setup/workshop.ts'

async function openWithMod() {
  const workshop = await openWorkshop()
  const folder = join(workshop.sandbox.claudeConfig, 'skills/nodbell')
  const troubles = async (options?) =>
    (await diagnose(workshop.sandbox, options)).troubles.filter(({ check }) => check === 'mod')
  return { ...workshop, folder, code: join(folder, 'hooks/mod.js'), troubles }
}

test('install adds it, the setting and uninstall take it away, and doctor finds one that is missing or changed', async () => {
  const { nodbell, folder, code, troubles } = await openWithMod()
  await nodbell(['install', '--scope', 'local'])
  expect(existsSync(folder)).toBe(false)
  expect(await nodbell(['install'])).toContain(`the mod is in ${folder}`)
  const written = statSync(code).ino
  await nodbell(['install'])
  expect(statSync(code).ino, 'a running session would load it anew').toBe(written)
  expect(await troubles()).toEqual([])

  put(code, 'export function register() {}')
  expect(await troubles()).toEqual([finding('warning', 'mod', "not this version's")])
  await nodbell(['config', 'set', 'mod', 'off'])
  await nodbell(['install'])
  expect(existsSync(folder)).toBe(false)
  await nodbell(['config', 'unset', 'mod'])
  expect(read(code)).toContain('/mod/poll')

  await nodbell(['uninstall'])
  expect(existsSync(dirname(folder))).toBe(false)
})

test('a Claude Code that is too old, or finds fault with it, gets the hooks alone', async () => {
  const { sandbox, nodbell, folder, commandOf, withClaude, troubles } = await openWithMod()
  await nodbell(['install'])
  const refuses = '#!/bin/sh\n[ "$1" = --version ] && echo 3.0.0 || echo \'{"success":false}\'\n'
  const strict = {
    env: { PATH: `${dirname(put(join(sandbox.dir, 'strict/claude'), refuses, 0o755))}:${sandbox.env.PATH}` },
  }
  for (const options of [strict, withClaude('2.1.236')]) {
    expect(await nodbell(['install'], options)).toContain('cannot load the mod')
    expect(existsSync(folder)).toBe(false)
    expect(commandOf('PermissionRequest')).toContain('hook')
  }
  expect(await troubles(strict)).toEqual([finding('warning', 'mod', 'Update Claude Code')])
})

test("the user's own skill of that name is left alone", async () => {
  const { nodbell, folder } = await openWithMod()
  put(join(folder, 'SKILL.md'), 'Mine')
  expect(await nodbell(['install'])).toContain("is not nodbell's mod")
  await nodbell(['uninstall'])
  expect(readdirSync(folder)).toEqual(['SKILL.md'])
})

test('the launcher names no socket to the mod in a folder that is a symbolic link', async () => {
  const { sandbox, nodbell } = await openWithMod()
  await nodbell(['install'])
  const folder = join(sandbox.nodbellHome, 'links', hostname())
  const ask = () => sandbox.run(join(sandbox.nodbellHome, 'bin/nodbell'), ['--socket'])
  const socket = put(join(folder, 'socket'))
  expect(await ask()).toMatchObject({ code: 0, stdout: socket })
  renameSync(folder, `${folder}-elsewhere`)
  symlinkSync(`${folder}-elsewhere`, folder)
  expect(await ask()).toMatchObject({ code: 1, stdout: '' })
})

test.skipIf(missing('tmux'))(
  "it hooks no permission check, cannot call a tool without a check, and fits Claude Code's own types",
  async () => {
    const { sandbox, nodbell, folder } = await openWithMod()
    await nodbell(['install'])
    const { stdout } = await sandbox.run('claude', ['plugin', 'validate', folder])
    const listed = (what: string) => new RegExp(`mod.js ${what}: (.*)`).exec(stdout)?.[1]
    // With any of these it could approve a call, or run one without a prompt.
    expect(listed('hooks')).not.toMatch(/tool\.(check|call)|classic\.(?!PermissionDenied)/)
    expect(listed('calls')?.match(/\$\.(tool|agent|process|fs)\.\w+/g)).toEqual([
      '$.agent.call',
      '$.agent.list',
      '$.process.hookEnv',
      '$.process.run',
    ])

    // Claude Code writes its types beside a mod that is given to it by its folder.
    const model = await startModel()
    onTestFinished(model.stop)
    const copy = join(sandbox.dir, 'copy')
    renameSync(folder, copy)
    await claudeIn(sandbox, model).open({ args: ['--plugin-dir', copy] })
    const types = join(copy, '.claude-plugin/types')
    await expect.poll(() => existsSync(join(types, 'tsconfig.json'))).toBe(true)
    cpSync(join(repository, 'apps/hook-client/src/agents/claude/mod'), join(copy, 'mod'), { recursive: true })
    put(join(copy, 'mod/module/engine.ts'), "export type { EngineInterface, On, ToolJudgeResult } from 'claude-code'")
    put(join(copy, 'protocol.ts'), "export type CommandName = 'compact' | 'clear' | 'plan'")
    const paths = { '#protocol': ['./protocol.ts'], valibot: [join(repository, 'node_modules/valibot')] }
    const compilerOptions = { allowImportingTsExtensions: true, paths }
    const project = { extends: join(types, 'tsconfig.json'), compilerOptions, include: ['mod/module'] }
    const checked = await sandbox.run(join(repository, 'node_modules/.bin/tsc'), [
      '-p',
      put(join(copy, 'tsconfig.json'), JSON.stringify(project)),
    ])
    expect(checked).toMatchObject({ code: 0, stdout: '' })
  },
)
