/** Wrong usage or input. The message names the cause and the next step, and is shown as it is. */
export class UserError extends Error {}

/** The command holds nothing that a replay could repeat. */
export class NoCheckError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
