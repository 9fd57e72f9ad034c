import type { Program } from '../test/rigs/programs.ts'
import type { Figure } from './measure/figures.ts'
import type { Stage } from './stage/stage.ts'

export type Row = {
  title: string
  /** Without one of these, the row is skipped. */
  needs: Program[]
  run(stage: Stage): AsyncIterable<Figure>
}
