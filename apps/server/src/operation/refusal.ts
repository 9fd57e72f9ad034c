/** An error whose message is written for the operator, and is all that they need to see. */
export class Refusal extends Error {}
