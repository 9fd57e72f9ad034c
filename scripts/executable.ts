// Makes the client into one file that needs no Node: a copy of the running Node, with the bundle inside it.
// https://nodejs.org/api/single-executable-applications.html
import { execFileSync } from 'node:child_process'
import { chmodSync, copyFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

/** The mark in Node's binary that says whether it holds an application. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2'

export function buildExecutable(script: string, file: string, scratch: string): void {
  const run = (program: string, ...args: string[]): void =>
    void execFileSync(program, args, { cwd: scratch, stdio: 'pipe' })
  const [target, isMac] = [resolve(file), process.platform === 'darwin']
  copyFileSync(script, join(scratch, 'nodbell.cjs'))
  const config = { main: 'nodbell.cjs', output: 'blob', useCodeCache: true, disableExperimentalSEAWarning: true }
  writeFileSync(join(scratch, 'sea.json'), JSON.stringify(config))
  run(process.execPath, '--experimental-sea-config', 'sea.json')

  copyFileSync(process.execPath, target)
  chmodSync(target, 0o755)
  if (isMac) run('codesign', '--remove-signature', target)
  const segment = isMac ? ['--macho-segment-name', 'NODE_SEA'] : []
  run(resolve('node_modules/.bin/postject'), target, 'NODE_SEA_BLOB', 'blob', '--sentinel-fuse', FUSE, ...segment)
  // macOS runs nothing unsigned on Apple's processors. A signature that names nobody is enough.
  if (isMac) run('codesign', '--sign', '-', target)
  run(target, '--version')
}
