// Vitest's global set-up: after the run, says what was skipped for want of a program, and how to get it.
import type { TestProject } from 'vitest/node'
import { installLine, missingPrograms } from './programs.ts'

export default function reportSkipped(project: TestProject): () => void {
  return () => {
    const absent = missingPrograms()
    if (absent.length === 0) return
    const skipped = project.vitest.state
      .getTestModules()
      .flatMap((module) => [...module.children.allTests('skipped')])
      .map((test) => `  ${test.module.relativeModuleId} > ${test.fullName}`)
    console.warn(
      [
        `Not installed: ${absent.join(', ')}`,
        ...(skipped.length > 0 ? ['So these tests were skipped:', ...skipped] : []),
        `To install: ${installLine(absent)}`,
      ].join('\n'),
    )
  }
}
