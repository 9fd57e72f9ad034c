import { type Dispatcher, Pool } from 'undici'

export type Shot = { method: string; path: string; headers?: Record<string, string>; body?: string }

export const CONNECTIONS = 64

/** Resolves to the response's text. Throws unless the request succeeded, and with it every item of a batch. */
export async function shoot(connection: Dispatcher, shot: Shot): Promise<string> {
  const { statusCode, body } = await connection.request(shot)
  const text = await body.text()
  if (statusCode >= 300 || /^{"results":.*"/.test(text)) throw new Error(`The server answered ${statusCode}: ${text}`)
  return text
}

/** Sends requests down 64 connections, each as soon as the last is answered. Throws unless every one succeeds. */
export async function fire(port: number, count: number, next: () => Shot): Promise<void> {
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: CONNECTIONS })
  let left = count
  async function keepBusy(): Promise<void> {
    while (left-- > 0) await shoot(pool, next())
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, keepBusy)).finally(() => pool.destroy())
}
