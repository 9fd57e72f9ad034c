// The least that Node can do to send a sealed event: read it, sign it, encrypt it, wrap its key twice, and post it.
// It checks nothing and touches no file. The bench bundles it, and gives it a URL and a key.
import { request } from 'node:http'
import { ECDSA, type Keys, seal, sign } from '#protocol'

const [url = '', secret = '', sealKey = ''] = process.argv.slice(2)

process.stdin.once('data', async (input) => {
  const signer = await crypto.subtle.importKey('jwk', JSON.parse(secret), ECDSA, false, ['sign'])
  const sealed = await seal(await sign({ signer } as Keys, JSON.parse(input.toString())), [
    { id: 'one', sealKey },
    { id: 'other', sealKey },
  ])
  request(url, { method: 'PUT' }, (response) => response.resume()).end(JSON.stringify(sealed))
})
