import { lstatSync, readlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import type { RiskFlag } from '#protocol'
import { isSecret } from '#risk'

/** The kernel's own limit. */
const MAX_LINKS = 40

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

/** The path with every symbolic link followed. Unlike `fs.realpath`, it also works for a file yet to be made. */
export function realPath(path: string): string {
  const pending = (isAbsolute(path) ? path : resolve(path)).split(sep).reverse()
  let reached: string = sep
  let links = 0
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    const next = name === '..' ? dirname(reached) : join(reached, name)
    let target: string | undefined
    try {
      target = lstatSync(next).isSymbolicLink() ? readlinkSync(next) : undefined
    } catch {
      return resolve(next, `.${sep}${pending.reverse().join(sep)}`)
    }
    if (target === undefined || ++links > MAX_LINKS) reached = next
    else {
      if (isAbsolute(target)) reached = sep
      pending.push(...target.split(sep).reverse())
    }
  }
  return reached
}
