// During "npm install --global GIT_URL", npm links its temporary clone to where the package is about to go, unpacks the
// package through that link, and deletes the clone. It reports success and leaves nothing. This takes the link away.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'

const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix = '' } = process.env
const place = join(prefix, 'lib/node_modules/nodbell')

if (isGitInstall && existsSync(place) && realpathSync(place) === realpathSync('.')) {
  unlinkSync(place)
  mkdirSync(place)
}
