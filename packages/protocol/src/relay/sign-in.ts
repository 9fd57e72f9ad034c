import * as v from 'valibot'
import { decode, encode } from '../bytes.ts'
import type { Roster } from '../roster/roster.ts'
import { type Self, statementOf } from '../roster/self.ts'
import { readStatement, type Signed, type Statement, sign } from '../sealing/statements.ts'

const SignIn = v.object({ nonce: v.string(), origin: v.string() })
type SignIn = v.InferOutput<typeof SignIn>

/** Names the relay's origin, so that one relay cannot use it to sign in at another. */
export async function proveMembership(self: Self, roster: Roster, content: SignIn): Promise<string> {
  return encode(await sign(self.keys, statementOf(self, roster, 'sign-in', content)))
}

/** For the relay, which then looks up the sender's key and passes both to `verify`. */
export function readProof(proof: string): Promise<Signed<Statement<SignIn>>> {
  return readStatement(decode(proof), 'sign-in', SignIn)
}
