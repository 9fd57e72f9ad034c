import { MINUTE, SECOND } from '#protocol'

/** How long a formatter or a reminder's command may run. */
export const CHILD_MS = 30 * SECOND
/** How long the guard waits for the phone. */
export const ASK_MS = 10 * MINUTE
