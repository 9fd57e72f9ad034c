// Vitest starts with the largest files. These are small and slow, and at the end they would leave the other workers idle.
import { BaseSequencer, type TestSpecification } from 'vitest/node'

const SLOW = /test\/(docs\/readme|faults\/|story\/|deploy\/)/

export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!SLOW.test(moduleId))
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b))
  }
}
