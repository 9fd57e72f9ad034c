/** An error whose message is written for the operator, and is all that they need to see. */
export class OperatorError extends Error {}

/** The SQLSTATE or system error behind a failed query. The query's own message is never shown, since that holds the parameters. */
export function causeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined
  return causeOf(error.cause) ?? ('code' in error ? String(error.code) : undefined)
}

/**
 * The error message from Postgres or a pooler. Messages about bad data and violated constraints are left out, because
 * they quote values.
 */
export function databaseMessageOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined
  const isSafe = 'severity' in error && 'code' in error && !/^2[23]/.test(String(error.code))
  return isSafe ? error.message : databaseMessageOf(error.cause)
}
