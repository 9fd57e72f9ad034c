// npm installs from a git URL by cloning into its cache, and running this there. Anywhere else, this does nothing.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const { npm_config_cache: cache = '', npm_config_global_prefix: prefix = '' } = process.env
const here = realpathSync('.')

if (existsSync(cache) && here.startsWith(`${realpathSync(cache)}/`)) {
  // Without --install-links, npm links the clone to where the package is about to go, unpacks the package through that
  // link, and deletes the clone. It reports success and leaves nothing. So the link is taken away.
  const place = join(prefix, 'lib/node_modules/nodbell')
  if (existsSync(place) && realpathSync(place) === here) {
    unlinkSync(place)
    mkdirSync(place)
  }

  // npm keeps no note of where a global package came from, and "nodbell upgrade" needs one. A password is left out.
  const origin = existsSync('.git') && spawnSync('git', ['remote', 'get-url', 'origin'], { encoding: 'utf8' }).stdout
  if (origin) {
    mkdirSync('dist', { recursive: true })
    writeFileSync('dist/.nodbell-source', `git+${origin.replace(/^(https?:\/\/)[^/]*@/, '$1')}`)
  }
}
