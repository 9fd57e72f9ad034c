// What programs do, as far as it matters to the flags.
import { byName, type Rule } from './call.ts'
import { git } from './git.ts'
import { readOptions } from './options.ts'
import { joined, lastName, type Text, UNKNOWN } from './text.ts'
import { wrappers } from './wrappers.ts'

export const isDisk = (path: string): boolean =>
  /^\/dev\/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|md|dm-|mapper\/)/.test(path)

const download: Rule = ({ args, downloads }) => {
  for (const { value } of args) downloads.add(lastName(value))
  downloads.delete(UNKNOWN)
  return { value: UNKNOWN, downloaded: true }
}

const print: Rule = ({ args }) => {
  const text = joined(readOptions(args, { ordered: true }).operands, ' ')
  return { ...text, value: text.value.replaceAll('\\n', '\n').replaceAll('%s', ' ') }
}

const copy: Rule = ({ args, flag }) => {
  if (args.some(({ value }) => isDisk(value))) flag('disk_write')
}

const partition: Rule = ({ args, flag }) => {
  if (!readOptions(args).has('-l --list')) flag('disk_write')
}

const some = (args: Text[], pattern: RegExp): boolean => args.some(({ value }) => pattern.test(value))

const rules = new Map([
  ...wrappers,
  ...byName({
    git,
    'rm grm': ({ args, flag }) => {
      if (readOptions(args).has('-r -R --recursive')) flag('recursive_delete')
    },
    rimraf: ({ flag }) => flag('recursive_delete'),
    rsync: ({ args, flag }) => {
      if (some(args, /^--del/) && !readOptions(args).has('-n --dry-run')) flag('recursive_delete')
    },
    'curl wget fetch http https xh aria2c nc': download,
    'echo printf': print,
    cat: ({ args, input }) => (args.length === 0 ? input : undefined),
    dd: ({ args, flag }) => {
      if (args.some(({ value }) => value.startsWith('of=') && isDisk(value.slice(3)))) flag('disk_write')
    },
    'tee cp': copy,
    'mkfs mke2fs mkswap wipefs blkdiscard shred': ({ flag }) => flag('disk_write'),
    'fdisk sfdisk sgdisk gdisk parted': partition,
    diskutil: ({ args, flag }) => {
      if (some(args, /^(erase|zero|partition|reformat)/i)) flag('disk_write')
    },
  }),
])

/** In any case, since macOS finds `RM` too. */
export function ruleFor(program: string): Rule | undefined {
  const name = program.toLowerCase()
  return rules.get(name.startsWith('mkfs.') ? 'mkfs' : name)
}

/** Whether its arguments are only printed, or are left to its own rule, and so are not taken for files. */
export const takesProse = (program: string): boolean => ['echo', 'printf', 'git'].includes(program)
