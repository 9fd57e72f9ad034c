/** The files of one build. */
export interface Shell {
  version: string
  files: string[]
}

const PREFIX = 'nodbell-shell-'

/** All or nothing, so a version that did not arrive whole never takes over. */
export async function precache({ version, files }: Shell, scope: string): Promise<void> {
  // Hosts redirect index.html to its folder, and a navigation cannot be answered with a redirected response.
  const requests = files.map(
    (file) =>
      new Request(new URL(file === 'index.html' ? '.' : file, scope), {
        cache: file.startsWith('assets/') ? 'default' : 'reload',
        // A proxy's login page must never be kept as one of the app's files.
        redirect: 'error',
      }),
  )
  await (await caches.open(PREFIX + version)).addAll(requests)
}

/** Keeps the version before this one, from which a page that is still open may load its further parts. */
export async function dropOldShells({ version }: Shell): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== PREFIX + version)
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)))
}

/** Undefined for what is not the app's own file, such as a call to the relay. */
export function fromShell({ version, files }: Shell, scope: string, request: Request): Promise<Response> | undefined {
  if (request.method !== 'GET' || !request.url.startsWith(scope)) return undefined
  // This visit is meant for the login page of a proxy in front of the app.
  if (new URL(request.url).searchParams.has('login')) return undefined
  const path = request.url.slice(scope.length).replace(/[?#].*/, '')
  const isAsset = path.startsWith('assets/')
  if (path !== '' && !isAsset && !files.includes(path)) return undefined
  const url = scope + (path === 'index.html' ? '' : path)
  // An asset's name holds its hash, so any version's copy is the right one.
  return caches
    .match(url, { ignoreVary: true, ...(!isAsset && { cacheName: PREFIX + version }) })
    .then((cached) => cached ?? fetch(request))
}
