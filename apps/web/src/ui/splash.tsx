import type { ComponentChildren, JSX } from 'preact'

/** A screen with one thing to say, outside the app's frame. */
export function Splash(props: { title: string; text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <main class="splash stack">
      <img src="icon.svg" alt="" width="64" height="64" />
      <h1>{props.title}</h1>
      <p class="lead">{props.text}</p>
      {props.children}
    </main>
  )
}
