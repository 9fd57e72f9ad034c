const MOST_NAMES = 8
const LONGEST_PATH = 300
/** Without a folder, only these endings make a word a file's name, so that `example.com` and `user.name` are not. */
const USUAL_ENDING =
  /\.(png|jpe?g|gif|webp|svg|pdf|html?|md|txt|log|csv|json|ya?ml|toml|zip|mp4|[jt]sx?|py|go|rs|sh|css)$/i
const PICTURE = /\.(png|jpe?g|gif|webp)$/i

function isFileName(word: string): boolean {
  if (word.length > LONGEST_PATH || /:\/\/|[*?<>|$=]/.test(word) || /^(node|next|vue)\.js$/i.test(word)) return false
  return /[^/.]\.[a-z]\w{0,7}$/i.test(word) && (word.includes('/') || USUAL_ENDING.test(word))
}

/** The paths that a message seems to name, pictures first. Whether one may be read is for the machine to say. */
export function namedFiles(markdown: string): string[] {
  const words = markdown.split(/`([^`\n]*)`/).flatMap((part, index) =>
    // A path in backticks may hold spaces and any script. In a sentence, it ends where the punctuation begins.
    index % 2 && (!part.includes(' ') || /^[~/]/.test(part)) ? [part] : (part.match(/[\w@~+%#:/.*?=$-]+/g) ?? []),
  )
  const paths = words
    .filter(({ length }) => length <= LONGEST_PATH)
    .map((word) => word.replace(/^\*\*(?!\/)|(:\d+|#L\d+|[.:?*])+$/g, ''))
  return [...new Set(paths.filter(isFileName))]
    .sort((a, b) => Number(PICTURE.test(b)) - Number(PICTURE.test(a)))
    .slice(0, MOST_NAMES)
}
