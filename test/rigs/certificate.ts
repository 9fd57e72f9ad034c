import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { program } from './programs.ts'
import { createSandbox } from './sandbox.ts'

/** A self-signed certificate for localhost and 127.0.0.1, and its key, as PEM. */
export async function makeCertificate(): Promise<{ key: string; cert: string }> {
  const sandbox = await createSandbox()
  try {
    const { code, stderr } = await sandbox.run(program('openssl'), [
      ...'req -x509 -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1'.split(' '),
      ...'-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem'.split(' '),
    ])
    if (code !== 0) throw new Error(`openssl failed:\n${stderr}`)
    const read = (name: string): Promise<string> => readFile(join(sandbox.project, name), 'utf8')
    return { key: await read('key.pem'), cert: await read('cert.pem') }
  } finally {
    await sandbox.stop()
  }
}
