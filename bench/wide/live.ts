import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { appendTurns, textRow } from '../../test/rigs/transcript.ts'
import { interleave, time } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import type { Desk } from '../stage/desk.ts'
import { openPhone, timeToShow } from '../stage/phone.ts'
import { openRemoted } from '../stage/remote.ts'
import { startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'
import { growth, type Timings } from './growth.ts'

const projects = {
  small: { transcriptBytes: 30e3, files: 3, lines: 30, folders: 3 },
  large: { transcriptBytes: 130e6, files: 3000, lines: 20_000, folders: 900 },
}
type Project = typeof projects.small

/** Every file is changed, and the first by name has all of its many lines changed. */
async function fillProject(desk: Desk, { files, lines, folders }: Project): Promise<void> {
  function writeAll(word: string): void {
    const long = Array.from({ length: lines }, (_, line) => `export const ${word}${line} = [${line}, 'text']\n`)
    writeFileSync(join(desk.project, 'all.ts'), long.join(''))
    for (let count = 1; count < files; count++)
      writeFileSync(join(desk.project, `file${count}.ts`), `${word}${count}\n`)
  }
  writeAll('before')
  await desk.run('sh', [
    '-c',
    'git init -q; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Start',
  ])
  writeAll('after')
  const parent = join(desk.dir, 'projects')
  for (let count = 0; count < folders; count++) mkdirSync(join(parent, `project${count}`), { recursive: true })
  await desk.nodbell(['config', 'set', 'start-in', parent])
}

async function screensOf(stage: Stage, project: Project): Promise<() => Promise<Timings>> {
  const site = await startSite(stage)
  const { origin } = site.relay
  const { phone } = await openAccount(site, { devices: 1 })
  const { browser, app } = await openPhone(stage, origin, phone)
  const { desk, transcript, machine, conversation } = await openRemoted(stage, phone)
  await fillProject(desk, project)
  appendTurns(transcript, project.transcriptBytes)
  appendFileSync(transcript, textRow('The last word.'))
  await app.page.close()

  return async () => {
    const timings: Timings = new Map()
    async function open(name: string, route: string, selector: string, text: string): Promise<typeof app.page> {
      const tab = await browser.context.newPage()
      timings.set(name, await timeToShow(tab, `${origin}/#/${route}`, selector, [text]))
      return tab
    }
    const key = `${machine}.${conversation}`
    await (await open('live conversation', `conversation/${key}`, '.feed-row', 'The last word.')).close()
    await (await open('new conversation', 'new', 'option', 'project')).close()
    const tab = await open('changes, whole project', `changes/${key}`, '.changed-files', 'all.ts')
    async function press(name: string, button: string, shown: string): Promise<void> {
      const pressing = tab.getByText(button, { exact: true }).click()
      timings.set(name, await time(() => pressing.then(() => tab.locator(shown).first().waitFor())))
    }
    await press('a diff, whole file', 'all.ts', '.changed-files .lines')
    await press('the viewer, whole file', 'Open the file', '.viewer .lines')
    await tab.close()
    return timings
  }
}

export const row: Row = {
  title: 'every screen that asks a link, large against small',
  needs: ['postgres', 'chromium', 'git'],
  async *run(stage) {
    const contenders = { small: await screensOf(stage, projects.small), large: await screensOf(stage, projects.large) }
    yield* growth(await interleave({ rounds: 3 }, contenders), /whole/)
  },
}
