/** Whether this client is the single executable, and not a script that Node runs. */
export function isSingleExecutable(): boolean {
  return process.getBuiltinModule('node:sea').isSea()
}

/** The file that this client was started from. */
export function clientFile(): string {
  return isSingleExecutable() ? process.execPath : (process.argv[1] as string)
}

/** The program and its first arguments that start this same client again. A command's own arguments follow them. */
export function clientCommand(): [program: string, ...args: string[]] {
  return isSingleExecutable() ? [process.execPath] : [process.execPath, clientFile()]
}
