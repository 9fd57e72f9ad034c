// Copies of the project, and an npm to install them with, for tests that leave the checkout.
import { execFileSync } from 'node:child_process'
import { cp, readFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import ignore from 'ignore'
import { repository } from '../rigs/programs.ts'
import type { RunOptions, Sandbox } from '../rigs/sandbox.ts'

/** Copies the working tree, less what the named ignore file leaves out. */
export async function copySource(target: string, ignoreFile: '.gitignore' | '.dockerignore'): Promise<void> {
  const rules = ignore().add(`.git\n${await readFile(join(repository, ignoreFile), 'utf8')}`)
  const isKept = (path: string): boolean => !path || !(rules.ignores(path) || rules.ignores(`${path}/`))
  await cp(repository, target, { recursive: true, filter: (path) => isKept(relative(repository, path)) })
}

/** The developer's npm, with their registry and cache so that nothing is downloaded twice, but never their prefix. */
export function npmEnv(sandbox: Sandbox): Record<string, string | undefined> {
  const names = ['cache', 'registry', 'cafile']
  const lines = execFileSync('npm', ['config', 'get', ...names], { encoding: 'utf8' })
    .trim()
    .split('\n')
  const settings = lines.map((line) => /^(\w+)=(.*)$/.exec(line) ?? []).filter(([, , value]) => value !== 'null')
  return {
    ...Object.fromEntries(settings.map(([, name, value]) => [`npm_config_${name}`, value])),
    npm_config_prefix: join(sandbox.dir, 'prefix'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    PATH: `${sandbox.bin}:${join(process.execPath, '..')}:/usr/bin:/bin`,
  }
}

/** The newest of each major version that the manual names. */
export const NPM_VERSIONS = ['10', '11', '12']

/** As `npmEnv`, with that version of npm and the commands that it installs first on the PATH. */
export async function npmOfVersion(sandbox: Sandbox, version: string): Promise<Record<string, string | undefined>> {
  const [env, folder] = [npmEnv(sandbox), join(sandbox.dir, `npm-${version}`)]
  await shell(sandbox, `npm install --prefix ${folder} npm@${version}`, { env })
  // npm 12 warns at every start on Node 20, and works.
  return { ...env, PATH: `${folder}/node_modules/.bin:${env.npm_config_prefix}/bin:${env.PATH}` }
}

/** Runs a line of shell, and resolves to what it printed. Throws if it fails. */
export async function shell(sandbox: Sandbox, line: string, options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await sandbox.run('sh', ['-ec', line], options)
  if (code !== 0) throw new Error(`${line} exited ${code}:\n${stdout}${stderr}`)
  return stdout
}
