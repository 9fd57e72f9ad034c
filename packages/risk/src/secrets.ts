import { lastName } from './text.ts'

const TEMPLATE = /\.(example|sample|template|dist|defaults|pub)$/
const SECRET_NAME =
  /^(\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.?credentials\.json|secrets?\.(json|ya?ml|toml)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[\w*][\w*.-]{0,200}\.(pem|p12|pfx|keystore|tfstate)|(server|private|master|tls)\.key)$/
const SECRET_PLACE =
  /(^|\/)(\.(ssh|gnupg|aws)(\/|$)|(\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml|etc\/shadow)$)/

/** `.env` and its variants, but not the templates that projects commit. */
export function isEnvFile(name: string): boolean {
  return /^\.env(rc)?($|[.*])/i.test(name) && !TEMPLATE.test(name.toLowerCase())
}

/** Whether the path, by its name alone, is one where keys or passwords are kept. */
export function isSecret(path: string): boolean {
  const lower = path.toLowerCase()
  const name = lastName(lower)
  return isEnvFile(name) || (!TEMPLATE.test(name) && (SECRET_NAME.test(name) || SECRET_PLACE.test(lower)))
}
