import { type Body, limits, summarize } from '#protocol'

/** A request past the body limit still rings, as one that can only be denied. */
export function withinLimit(body: Body): Body {
  const bytes = Buffer.byteLength(JSON.stringify(body))
  if (bytes <= limits.bodyBytes) return body
  const { subject, flags, takes, passkey } = body
  const { title, text } = summarize(subject)
  return { subject: { kind: 'oversized', tool: title ?? text.slice(0, 200), bytes }, flags, takes, passkey }
}
