// Carries out the Dockerfile without an engine: each stage is a folder, and this machine's Node stands in for the base image.
import { cp, mkdir, readFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { repository } from '../rigs/programs.ts'
import type { Sandbox } from '../rigs/sandbox.ts'
import { copySource, npmEnv, shell } from './source.ts'

export type Stage = {
  /** The folder that stands for `/`. */
  root: string
  workdir: string
  env: Record<string, string>
  /** The arguments of USER, HEALTHCHECK, CMD and the like, as written. */
  says: Record<string, string>
}

const DESCRIPTIONS = ['USER', 'VOLUME', 'EXPOSE', 'HEALTHCHECK', 'ENTRYPOINT', 'CMD']

/** Resolves to the stages by name, of which the last is `image`. Throws at an instruction that it cannot imitate. */
export async function buildImage(sandbox: Sandbox): Promise<Record<string, Stage>> {
  const context = join(sandbox.dir, 'context')
  await copySource(context, '.dockerignore')
  const env = npmEnv(sandbox)
  const stages: Record<string, Stage> = {}
  const text = (await readFile(join(repository, 'Dockerfile'), 'utf8')).replaceAll('\\\n', '')
  let stage = {} as Stage

  for (const [, instruction = '', rest = ''] of text.matchAll(/^(\w+) (.*)$/gm)) {
    const inside = (path: string): string => join(stage.root, resolve(stage.workdir, path))
    const words = rest.split(/ +/).filter((word) => !word.startsWith('--'))
    if (instruction === 'FROM') {
      const name = words[2] ?? 'image'
      stage = stages[name] = { root: join(sandbox.dir, name), workdir: '/', env: {}, says: {} }
    } else if (instruction === 'WORKDIR') {
      stage.workdir = rest
      await mkdir(inside('.'), { recursive: true })
    } else if (instruction === 'COPY') {
      const from = stages[/--from=(\w+)/.exec(rest)?.[1] ?? '']?.root ?? context
      const target = words.pop() as string
      for (const source of words) {
        const to = inside(target.endsWith('/') ? join(target, source) : target)
        await cp(join(from, source), to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
      }
    } else if (instruction === 'RUN') {
      if (/(^|[\s=>])\//.test(rest)) throw new Error(`An absolute path would lead out of the stage: RUN ${rest}`)
      await shell(sandbox, rest, { cwd: inside('.'), env })
    } else if (instruction === 'ENV') Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split('='))))
    else if (DESCRIPTIONS.includes(instruction)) stage.says[instruction] = rest
    else throw new Error(`Cannot imitate ${instruction}`)
  }
  return stages
}

/** The program and arguments of an instruction in exec form. */
export function execForm(text = ''): string[] {
  return JSON.parse(text.slice(text.indexOf('[')))
}
