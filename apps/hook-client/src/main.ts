#!/usr/bin/env node
import { run } from './commands/cli/run.ts'

void run(process.argv.slice(2)).then((code) => {
  process.exitCode = code
})
