// Installs the dependencies when they are missing or older than their lock file. With "agents", those of the tests too.
// Plain JavaScript, because nothing can run TypeScript before this has.
import { execSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { join } from 'node:path'

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

function install(folder, flags) {
  if (modified(join(folder, 'node_modules/.package-lock.json')) >= modified(join(folder, 'package-lock.json'))) return
  // An npm command that runs this passes its own options on, such as --global or --dry-run.
  // Standard output is left to that command, since "npm pack" prints the name of its file there.
  const own = '--include=dev --global=false --dry-run=false --prefix=. --loglevel=warn'
  execSync(`npm ci ${own} ${flags}`, { cwd: folder, stdio: ['inherit', process.stderr, 'inherit'] })
}

// The build needs no package's install script, and our own would start this one again.
install('.', '--ignore-scripts')
if (process.argv[2] === 'agents') install('test/rigs/agents', '')
