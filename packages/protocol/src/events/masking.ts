// A preview is shown on lock screens, so whatever looks like a secret is masked in it. The body keeps every character.
const MASK = '•••'

/** Names such as `--api-key`, `DB_PASSWORD` and `clientSecret` end in one of these. */
const NAME =
  /(?:token|secret|pass(?:word|wd|phrase)|credentials?|(?:api|access|secret|private|auth)[_-]?key|_(?:key|pass|pwd|auth))/
    .source
/** Matches a quoted string, even a truncated one, or a word. A reference to a shell variable is not matched. */
const VALUE = /(?!["']?\$[\w{(])(?:"[^"\n]+"?|'[^'\n]+'?|[^\s"'&;|]+)/.source
const TOKEN_PREFIX =
  /gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|sk-|xox[a-z]-|npm_|hf_|pypi-|AIza|A[KS]IA|eyJ|tk_/.source

/**
 * In each pattern, the first group is kept and the rest of the match is masked. Every repetition before the secret is
 * bounded, to limit backtracking.
 */
const SECRETS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----\s?)[\w\s+/=\\]+/g,
  /(\bauthorization["']?: {0,3}["']?(?:(?:bearer|basic|token) )?|\b(?:set-)?cookie: {1,3})(?![ $]|(?:bearer|basic|token) )[^"'\n]+/gi,
  /(\bBearer )[\w.~+/=-]{8,}/g,
  new RegExp(`(${NAME}["']?(?: ?= ?|: {0,3})|[?&](?:key|sig|signature)=)${VALUE}`, 'gi'),
  new RegExp(`((?<![\\w-])--?(?:[\\w-]{0,40}${NAME}|pass) {1,3})(?!-)${VALUE}`, 'gi'),
  /(:\/\/[^\s/:@]{0,100}:)(?!\$)[^\s/]{1,200}(?=@)/g,
  /(\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])["']?[^\s:]{0,100}:)(?!\$)[^\s"']+/g,
  new RegExp(
    `(\\b(?:mysql\\w{0,10}|mariadb)\\b[^\\n]{0,200}? -p|\\b(?:sshpass|login)\\b[^\\n]{0,200}? -p ?)${VALUE}`,
    'g',
  ),
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)[\w/:-]+/g,
  new RegExp(`(?<![\\w-])(${TOKEN_PREFIX})(?=[\\w.-]{0,200}[\\dA-Z])[\\w.-]{12,}`, 'g'),
  /(nodbell-secret-)[\w-]+/g,
]

/** The text with each password, token and key that can be told by its name or its shape replaced by three dots. */
export function maskSecrets(text: string): string {
  return SECRETS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text)
}
