import { lastName } from './text.ts'

const TEMPLATE = /\.(example|sample|template|dist|defaults|pub)$/
/** Source code and documents about the variables, templates named the other way round, and JavaScript's own `env`s. */
const NOT_ENV =
  /\.([cm]?[jt]sx?|py|rb|go|md|schema(\.json)?)$|(^|[._-])(example|sample|template)([._-]|$)|\b(process|meta)\\?\.env$/
const SECRET_NAME =
  /^(\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.?credentials\.json|secrets?\.(json|ya?ml|toml)|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[\w*][\w*.-]{0,200}\.(pem|p12|pfx|keystore|tfstate)|(server|private|master|tls)\.key)$/
const SECRET_PLACE =
  /(^|\/)(\.(ssh|gnupg|aws)(\/|$)|(\.kube\/config|\.docker\/config\.json|gh\/hosts\.yml|etc\/shadow)$)/

/** `.env`, `.env.local`, `prod.env` and the like, but not the templates that projects commit. */
export function isEnvFile(name: string): boolean {
  const lower = name.toLowerCase()
  return (
    /^\.env(rc)?($|[.*_-])|^\.(flaskenv|dev\.vars)$|.\.env$/.test(lower) &&
    !TEMPLATE.test(lower) &&
    !NOT_ENV.test(lower)
  )
}

/** Whether the path, by its name alone, is one where keys or passwords are kept. */
export function isSecret(path: string): boolean {
  const lower = path.toLowerCase()
  const name = lastName(lower)
  return isEnvFile(name) || (!TEMPLATE.test(name) && (SECRET_NAME.test(name) || SECRET_PLACE.test(lower)))
}
