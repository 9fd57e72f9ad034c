// npm run faults -- [--long] [--seed N] [postgres] [replicas] [embedded]
import { parseArgs } from 'node:util'
import * as v from 'valibot'
import { runFaults } from './run.ts'
import { setups } from './stage.ts'

const { values, positionals } = parseArgs({
  options: { long: { type: 'boolean' }, seed: { type: 'string', default: '1' } },
  allowPositionals: true,
})
const seed = v.parse(v.pipe(v.string(), v.digits(), v.transform(Number)), values.seed)
const events = values.long ? 2000 : 100

for (const setup of positionals.length > 0 ? v.parse(v.array(v.picklist(setups)), positionals) : setups) {
  const outcome = await runFaults(setup, seed, events, (fault, number, of) =>
    console.error(`${Math.round(process.uptime())} s: ${fault} (${number} of ${of})`),
  )
  const held = [outcome.failures, ...Object.values(outcome.breaches)].every((list) => list.length === 0)
  console.log(`${setup}, seed ${seed}, ${events} events: ${held ? 'every promise held' : 'FAILED'}`, outcome)
  if (!held) process.exitCode = 1
}
