/** Spaces in place of all but the line ends, so that offsets and lines stay as they are. */
export function blank(text: string): string {
  return text.includes('\n')
    ? text.replace(/[^\r\n]+/g, (run) => ' '.repeat(run.length))
    : ' '.repeat(text.length);
}

/**
 * Code with its comments and the content of its literals blanked. `tokens` matches both; a literal keeps its first
 * and last character, so that it still separates what stands around it.
 */
export function maskCode(text: string, tokens: RegExp): string {
  return text.replace(tokens, (token) =>
    token.startsWith('/')
      ? blank(token)
      : token.slice(0, 1) + blank(token.slice(1, -1)) + token.slice(1).slice(-1),
  );
}
