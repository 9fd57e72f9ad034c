import { revealHidden } from '#protocol'

/** Prints a line. Control characters are escaped, so that no text can send commands to the terminal. */
export function say(text = ''): void {
  process.stdout.write(`${revealHidden(text)}\n`)
}

/** As `say`, on standard error. */
export function warn(text: string): void {
  process.stderr.write(`nodbell: ${revealHidden(text)}\n`)
}
