import { hash } from 'node:crypto'

/** How a session token or an invite is stored. Both are long and random, so a fast hash is enough. */
export const tokenHash = (token: string): string => hash('sha256', token, 'base64url')
