// A hook's call as it crosses the socket: fields that each end in a NUL, and then the agent's input. The launcher's shell
// writes the same fields, in the same order.
import { CALLER_VARIABLES, type Environment } from '../link/environment.ts'

export interface HookCall {
  /** The name of the adapter. */
  agent: string
  /** The hook's own process, and the one that started it. */
  pid: number
  parent: number
  /**
   * The time of this hook's first call, if it is calling again. With it, the request keeps its deadline and its card.
   */
  since: number | undefined
  env: Environment
  input: string
}

export function encodeCall({
  agent,
  pid,
  parent,
  since = '',
  env,
  input,
}: Omit<HookCall, 'since'> & { since?: number | '' }): string {
  return [agent, pid, parent, since, ...CALLER_VARIABLES.map((name) => `${name}=${env[name] ?? ''}`), '', input].join(
    '\0',
  )
}

export function decodeCall(text: string): HookCall {
  const [agent = '', pid, parent, since, ...rest] = text.split('\0', 1000)
  const end = rest.indexOf('')
  const pairs = rest.slice(0, end).map((pair) => /^(\w+)=(.*)$/s.exec(pair)?.slice(1) ?? [])
  const env = Object.fromEntries(pairs.filter(([name = '', value]) => value && CALLER_VARIABLES.includes(name)))
  const whole = (field: string | undefined): number => (/^\d{1,15}$/.test(field ?? '') ? Number(field) : 0)
  return {
    agent,
    pid: whole(pid),
    parent: whole(parent),
    since: whole(since) || undefined,
    env,
    input: rest[end + 1] ?? '',
  }
}
