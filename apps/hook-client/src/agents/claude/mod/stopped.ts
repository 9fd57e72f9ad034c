/** The result that the mod gives a call when a device stops it. The feed recognises a Stop by it. */
export const STOPPED_RESULT = 'The user stopped this from their phone.'
