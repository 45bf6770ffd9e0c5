export const REDACTED = '[redacted]';

const SECRET_NAME = String.raw`[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|auth|signing)[_-]?key|[_-]key|[_-]pass|[_-]pwd|[_-]auth|[_-]dsn|cookie)(?:[_-][\w-]*)?`;
const VALUE = String.raw`(?:"[^"]*"|'[^']*'|[^\s"';&|]+)`;
const IS_SECRET_NAME = new RegExp(`^${SECRET_NAME}$`, 'i');
const NAMED_VALUE = new RegExp(
  String.raw`(?<![\w.-])(${SECRET_NAME}=|--${SECRET_NAME} +(?!-))(${VALUE})`,
  'gi',
);
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)/g;
const TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|sk-|sk_live_|xox[abp]-|pypi-)(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Z])[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b/g;
const RECOGNISABLE = [URL_PASSWORD, /(?<=\b(?:Bearer|Authorization: Basic) )[\w.+/=-]{8,}/g, TOKEN];
/** A setting in a `.env`, JSON, YAML or TOML file, or in code. */
const SETTING = new RegExp(
  String.raw`(?<![\w.-])(?=[\w.-]{1,80}["']?[ \t]*[:=])${SECRET_NAME}["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'(){}[\],;]+)(?=[ \t\r]*(?:#|$)))`,
  'gim',
);
// A shorter value is more likely a word or a number that output holds for other reasons.
const SHORTEST_SECRET = 6;

function recognisableIn(text: string): string[] {
  return RECOGNISABLE.flatMap((pattern) => text.match(pattern) ?? []);
}

/** A line with the values of secret-looking settings and flags taken out. References to variables stay. */
export function redactLine(line: string): string {
  const named = line.replace(NAMED_VALUE, (whole, name: string, value: string) =>
    /^"?\$/.test(value) ? whole : name + REDACTED,
  );
  return RECOGNISABLE.reduce((text, pattern) => text.replace(pattern, REDACTED), named);
}

/** Output with whatever has the form of a token or of a password in a URL taken out, wherever it came from. */
export function redactForms(text: string): string {
  return text.replace(URL_PASSWORD, REDACTED).replace(TOKEN, REDACTED);
}

/** A plain word, as in `password: postgres`, is left alone: output and test names hold it for other reasons. */
function secretsInSettings(text: string): string[] {
  const named = [...text.matchAll(SETTING)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
  return [...named, ...recognisableIn(text)].filter((value) => !/^([a-z]{1,11}|\d{1,9}|[/~].*)$/.test(value));
}

/** Takes the secrets of this line, this environment and these settings files out of any text, such as a test's output. */
export function redactorFor(
  line: string,
  env: NodeJS.ProcessEnv,
  settings: string[] = [],
): (text: string) => string {
  const inLine = [...line.matchAll(NAMED_VALUE)].map((match) => (match[2] ?? '').replace(/^["']|["']$/g, ''));
  const inEnvironment = Object.entries(env).flatMap(([name, value = '']) =>
    IS_SECRET_NAME.test(name) && !/^[/~]/.test(value) ? [value] : recognisableIn(value),
  );
  const secrets = [
    ...new Set([
      ...inLine,
      ...recognisableIn(line),
      ...inEnvironment,
      ...settings.flatMap(secretsInSettings),
    ]),
  ]
    .filter((secret) => secret.length >= SHORTEST_SECRET && !secret.startsWith('$'))
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((redacted, secret) => redacted.replaceAll(secret, REDACTED), text);
}
