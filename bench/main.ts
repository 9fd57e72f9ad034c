// Measures the built programs beside their baselines. Arguments choose rows by name. docs/performance.md has the method.
import { cpus, loadavg } from 'node:os'
import { installLine, missing } from '../test/rigs/programs.ts'
import { digits, format } from './measure/figures.ts'
import type { Row } from './row.ts'
import { createStage } from './stage/stage.ts'

const usual = [
  'notice',
  'tools',
  'conversation',
  'resting',
  'send',
  'say',
  'steer',
  'feed',
  'files',
  'tap',
  'intake',
  'pushes',
  'memory',
  'scale',
  'idle',
  'weight',
  'card',
  'home',
]
/** Small inputs against large ones. These take minutes, so they run only when named, or as `wide`. */
const wide = ['commands', 'routes', 'screens', 'live']

const named = process.argv.slice(2).flatMap((name) => (name === 'wide' ? wide : [name]))
const unknown = named.find((name) => ![...usual, ...wide].includes(name))
if (unknown !== undefined || process.platform !== 'linux') {
  console.error(`Usage, on Linux: npm run bench [-- ROW…]\nRows: ${[...usual, 'wide', ...wide].join(', ')}`)
  process.exit(64)
}

const stage = createStage()
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stage.stop().then(() => process.exit(130)))

async function runRow(name: string): Promise<'met' | 'missed' | 'skipped' | 'failed'> {
  const { row }: { row: Row } = await import(`./${wide.includes(name) ? 'wide' : 'rows'}/${name}.ts`)
  console.log(`\n${name}: ${row.title}`)
  try {
    const absent = row.needs.filter((program) => missing(program))
    if (absent.length > 0) {
      console.log(`  Skipped, for lack of ${absent.join(' and ')}. Run: ${installLine(absent)}`)
      return 'skipped'
    }
    let isMet = true
    for await (const figure of row.run(stage)) {
      console.log(format(figure))
      isMet &&= figure.verdict?.met !== false
    }
    return isMet ? 'met' : 'missed'
  } catch (error) {
    console.error(error)
    process.exitCode = 1
    return 'failed'
  } finally {
    await stage.stop()
  }
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}.`)
console.log('Servers, database and load generator share these cores. In brackets: the middle half of the rounds.')
const outcomes = new Map<string, string[]>()
for (const name of named.length > 0 ? named : usual) {
  const outcome = await runRow(name)
  outcomes.set(outcome, [...(outcomes.get(outcome) ?? []), name])
}
console.log(`\nAfter ${digits(performance.now() / 60_000)} minutes:`)
for (const [outcome, names] of outcomes) console.log(`  ${outcome}: ${names.join(', ')}`)
