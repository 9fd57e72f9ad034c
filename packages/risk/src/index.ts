// Judges shell commands and file names by their text alone. It runs in the client and in the app.
export { commandFlags, type Danger, dangersOf } from './command.ts'
export { isEnvFile, isSecret } from './secrets.ts'
