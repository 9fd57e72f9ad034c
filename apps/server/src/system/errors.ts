/** An error whose message is written for the operator, and is all that they need to see. */
export class OperatorError extends Error {}

/** The SQLSTATE or system error behind a failed query. Its message is never shown, since that holds the parameters. */
export function causeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined
  return causeOf(error.cause) ?? ('code' in error ? String(error.code) : undefined)
}
