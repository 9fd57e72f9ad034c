import { homedir } from 'node:os'
import { isAbsolute, relative, resolve, sep } from 'node:path'
import type { RiskFlag } from '#protocol'
import { isSecret } from '#risk'
import { realPath } from '../system/files.ts'

/** Why a file deserves a second look, judged both by its name and by where that name leads. */
export function pathFlags(path: string, root: string): RiskFlag[] {
  const targets = destinations(path, root)
  const project = realPath(root)
  const flags: RiskFlag[] = []
  if ([path, ...targets].some(isSecret)) flags.push('secrets')
  if (targets.some((target) => within(project, target) === undefined)) flags.push('outside_project')
  return flags
}

/** Where a write to the path can land: programs differ in whether they drop `..` before following links. */
export function destinations(path: string, base: string): string[] {
  const expanded = path.startsWith('~/') ? homedir() + path.slice(1) : path
  const absolute = isAbsolute(expanded) ? expanded : `${resolve(base)}${sep}${expanded}`
  return [...new Set([realPath(absolute), realPath(resolve(absolute))])]
}

/** The path relative to the directory, or undefined if it is outside. */
export function within(directory: string, path: string): string | undefined {
  const inner = relative(directory, path)
  return inner.split(sep, 1)[0] === '..' ? undefined : inner
}
