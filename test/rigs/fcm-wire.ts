// The few messages that Chromium needs from Google's push service. The field numbers are those of
// checkin.proto and mcs.proto in Chromium's source.

function varint(value: number): Buffer {
  const bytes = []
  let rest = value
  for (; rest >= 0x80; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80)
  return Buffer.from([...bytes, rest])
}

const withLength = (bytes: Buffer): Buffer => Buffer.concat([varint(bytes.length), bytes])

/** A protocol buffer: a number is a varint, a bigint is a fixed64, and the rest have a length. */
function message(...fields: [number, number | bigint | string | Buffer][]): Buffer {
  return Buffer.concat(
    fields.flatMap(([field, value]) => {
      if (typeof value === 'number') return [varint(field << 3), varint(value)]
      if (typeof value === 'bigint') return [varint((field << 3) | 1), Buffer.from(BigUint64Array.of(value).buffer)]
      return [varint((field << 3) | 2), withLength(Buffer.from(value))]
    }),
  )
}

const mcsVersion = 41
const tags = { loginResponse: 3, dataMessage: 8 }

/** stats_ok, android_id and security_token. */
export const checkinResponse = message([1, 1], [7, 1n], [8, 2n])

/** id and last_stream_id_received. */
export const loginResponse = Buffer.concat([
  Buffer.of(mcsVersion, tags.loginResponse),
  withLength(message([1, 'login'], [6, 1])),
])

export type Registration = { app: string; subtype: string; sender: string }

export function dataMessage(id: string, { app, subtype, sender }: Registration, body: Buffer): Buffer {
  const appData = (key: string, value: string): [number, Buffer] => [7, message([1, key], [2, value])]
  const stanza = message(
    [3, sender],
    [5, app],
    appData('subtype', subtype),
    appData('content-encoding', 'aes128gcm'),
    [9, id],
    [21, body],
  )
  return Buffer.concat([Buffer.of(tags.dataMessage), withLength(stanza)])
}
