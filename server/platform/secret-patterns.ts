// What secrets look like, in a command line and in a file alike.

export const SECRET_NAME = String.raw`[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|auth|signing)[_-]?key|[_-]key|[_-]pass|[_-]pwd|[_-]auth|[_-]dsn|cookie)(?:[_-][\w-]*)?`;
export const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)/g;
export const TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|sk-|sk_live_|xox[abp]-|pypi-)(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Z])[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b/g;
export const RECOGNISABLE = [URL_PASSWORD, /(?<=\b(?:Bearer|Authorization: Basic) )[\w.+/=-]{8,}/g, TOKEN];
// A shorter value is more likely a word or a number that output holds for other reasons.
export const SHORTEST_SECRET = 6;

export function recognisableIn(text: string): string[] {
  return RECOGNISABLE.flatMap((pattern) => text.match(pattern) ?? []);
}
