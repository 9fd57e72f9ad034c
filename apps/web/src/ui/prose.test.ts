import { expect, test } from 'vitest'
import { splitProse } from './prose.ts'

test('Japanese spaces and emoji stay as they are', () => {
  const text = '完了\u3000👩🏽\u200d💻 ⚠\ufe0f ❤\ufe0f\u200d🔥\r\n'
  expect(splitProse(text)).toEqual([text])
})

test('a joiner between letters, an override and a run of selectors are spelled out', () => {
  expect(splitProse('a\u200db\u202e⚠\ufe0f\ufe0f').join('')).toBe('a⟨U+200D⟩b⟨U+202E⟩⚠\ufe0f⟨U+FE0F⟩')
})
