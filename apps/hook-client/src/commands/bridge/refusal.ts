import { words } from './words.ts'

/** ntfy's code for each, or its nearest. The first three digits are the HTTP status. */
const codes = {
  http: 40000,
  email: 40001,
  delay: 40004,
  priority: 40007,
  since: 40008,
  topic: 40009,
  binary: 40011,
  attachUrl: 40013,
  websocket: 40016,
  iconUrl: 40021,
  json: 40024,
  call: 40032,
  template: 40043,
  unifiedPush: 40000,
  secret: 40101,
  webPage: 40301,
  otherUser: 40301,
  path: 40401,
  tooLarge: 41301,
  subscribers: 42903,
  undelivered: 50001,
} as const

/** Why a request was not served. As JSON, it is an error of ntfy's. */
export class Refusal extends Error {
  readonly code: number
  readonly status: number

  constructor(reason: keyof typeof codes, cause?: string) {
    super([words.refusals[reason], cause].filter(Boolean).join(' '))
    this.code = codes[reason]
    this.status = Math.floor(this.code / 100)
  }

  toJSON(): object {
    return { code: this.code, http: this.status, error: this.message }
  }
}
