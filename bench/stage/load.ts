import { Pool } from 'undici'

export type Shot = { method: string; path: string; headers?: Record<string, string>; body?: Buffer | string }

export const CONNECTIONS = 64

/** Sends requests down 64 connections, each as soon as the last is answered. Throws unless every one succeeds. */
export async function fire(port: number, count: number, next: () => Shot): Promise<void> {
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: CONNECTIONS })
  let left = count
  async function keepBusy(): Promise<void> {
    while (left-- > 0) {
      const { statusCode, body } = await pool.request(next())
      const text = await body.text()
      if (statusCode >= 300) throw new Error(`The server answered ${statusCode}: ${text}`)
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, keepBusy)).finally(() => pool.destroy())
}
