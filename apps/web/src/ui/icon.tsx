import type { JSX } from 'preact'

const ring = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z'
const paths = {
  back: 'm15 5-7 7 7 7',
  next: 'm9 6 6 6-6 6',
  down: 'm6 9 6 6 6-6',
  close: 'm6 6 12 12M18 6 6 18',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  plus: 'M12 5v14M5 12h14',
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 4.5 4.5',
  settings: 'M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z',
  machine: 'M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zm2.5 5 3 3-3 3m5.5 0h3.5',
  device: 'M8.5 3h7a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 17.5h2',
  members:
    'M11 16H4a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1h14a1 1 0 0 1 1 1M7 20h4m5-10h4a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1h-4a1 1 0 0 1-1-1v-8a1 1 0 0 1 1-1z',
  bell: 'M6 10a6 6 0 0 1 12 0v4l1.5 3h-15L6 14zm4 10.5h4',
  muted: 'M6 10v4l-1.5 3H15m3-4v-3a6 6 0 0 0-9-5.2m1 15.7h4M4 4l16 16',
  warning: 'M10.3 4.5 2.8 17.5a2 2 0 0 0 1.7 3h15a2 2 0 0 0 1.7-3l-7.5-13a2 2 0 0 0-3.4 0zM12 10v3.5m0 3.3v.2',
  info: `${ring}M12 11v5m0-8.2V8`,
  globe: `${ring}M3 12h18m-9-9c-5 5-5 13 0 18 5-5 5-13 0-18z`,
  clock: `${ring}M12 7.5V12l3 2`,
  branch:
    'M7 3v13m0 0a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM17 9a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5zm0 0c0 5-10 2-10 7',
  window: 'M4 5h16v14H4zm8 0v14m0-7h8',
  folder: 'M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z',
  agent: 'M6 8h12a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zm6 0V4M9 13v1m6-1v1',
  pencil: 'm4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  camera: 'M4 9V6a2 2 0 0 1 2-2h3m6 0h3a2 2 0 0 1 2 2v3m0 6v3a2 2 0 0 1-2 2h-3m-6 0H6a2 2 0 0 1-2-2v-3m4-3h8',
  more: 'M5 11a1 1 0 1 0 .01 0M12 11a1 1 0 1 0 .01 0M19 11a1 1 0 1 0 .01 0',
  stop: 'M7 7h10v10H7z',
  send: 'M12 19V5m-6 6 6-6 6 6',
  attach: 'M17 8v8a5 5 0 0 1-10 0V6.5a3.25 3.25 0 0 1 6.5 0V16a1.5 1.5 0 0 1-3 0V8',
  file: 'M13 3H6v18h12V8zm0 0v5h5',
  changes: 'M12 4v10M7 9h10M7 19h10',
  refresh: 'M19 12a7 7 0 1 1-2.5-5.4L19 9m0-5v5h-5',
  key: 'M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zm3.3 1.2L20 4m-3.5 3.3 3 3',
}

export type IconName = keyof typeof paths

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  )
}
