// A script that sends pushes as web-push's manual shows. For each line of its input it sends a batch, and prints its number.
import { createInterface } from 'node:readline'
import { generateVAPIDKeys, type PushSubscription, sendNotification, setVapidDetails } from 'web-push'

export type Batch = { subscription: PushSubscription; bytes: number; count: number; atOnce: number }

const { publicKey, privateKey } = generateVAPIDKeys()
setVapidDetails('mailto:nodbell@example.com', publicKey, privateKey)

let batches = 0
for await (const line of createInterface({ input: process.stdin })) {
  const { subscription, bytes, count, atOnce }: Batch = JSON.parse(line)
  const message = Buffer.alloc(bytes, ' ')
  let left = count
  const loop = async (): Promise<void> => {
    while (left-- > 0) await sendNotification(subscription, message)
  }
  await Promise.all(Array.from({ length: atOnce }, loop))
  console.log(`batch ${++batches}.`)
}
