import { expect, test } from 'vitest'
import { namedFiles } from './file-names.ts'

test.each([
  ['Fixed src/cart.ts:12, and saved /tmp/x/shot.png.', ['/tmp/x/shot.png', 'src/cart.ts']],
  ['See **README.md** and [the log](logs/run.txt) or ![it](out.jpg)', ['out.jpg', 'README.md', 'logs/run.txt']],
  ['`/srv/my shop/画面.png` と docs/a.mdを見てください', ['/srv/my shop/画面.png', 'docs/a.md']],
  ['Run `node build/x.mjs` twice: build/x.mjs', ['build/x.mjs']],
  ['Node.js 22.1 at https://example.com/a.png, e.g. user.name and/or src/*.ts', []],
])('%j names %j', (text, names) => {
  expect(namedFiles(text)).toEqual(names)
})
