/** The bundler gives such a module as text. See scripts/bundle.ts. */
declare module '*?raw' {
  const text: string
  export default text
}
