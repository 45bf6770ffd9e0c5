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

const PRIVATE_KEY = /-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----([^]*?)(?:-----END|$)/g;
/** Names such as `sort_key` and `jsonwebtoken` don't count here. */
const EVIDENT_NAME =
  /(passw(or)?d|passphrase|secret|(api|access|private|auth|secret|signing)[_-]?(key|token)|(^|[_.-])(token|pass|pwd|auth))$/i;
/** A path, an address, a version, or a reference to a value that is kept elsewhere. */
const NOT_A_VALUE = /^([/~$<{%#@^=]|\.+\/|\w+:\/\/|v?\d+\.\d+)/;
/** Output and test names hold a plain word, as in `password: postgres`, for other reasons. */
const PLAIN_WORD = /^([a-z]{1,11}|\d{1,9}|[/~].*)$/;

interface Setting {
  /** The name with its value, as it is written. */
  text: string;
  name: string;
  value: string;
  isQuoted: boolean;
}

function secretSettingsIn(text: string): Setting[] {
  // The full pattern is slow, and most files need no more than this look.
  if (!/token|secret|pass|credential|key|pwd|auth|dsn|cookie/i.test(text)) return [];
  return [...text.matchAll(SETTING)].map((match) => ({
    text: match[0],
    name: /^[\w.-]+/.exec(match[0])?.[0] ?? '',
    value: match[1] ?? match[2] ?? match[3] ?? '',
    isQuoted: match[3] === undefined,
  }));
}

function privateKeyLinesIn(text: string): string[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(
    ([, body = '']) => body.replaceAll('\\n', '\n').match(/[A-Za-z\d+/=]{16,}/g) ?? [],
  );
}

function isEvidentSecret({ name, value, isQuoted }: Setting): boolean {
  if (!EVIDENT_NAME.test(name) || value.length < SHORTEST_SECRET) return false;
  if (!/^[!-~]+$/.test(value) || NOT_A_VALUE.test(value)) return false;
  // In code, `token = args.token2` names a variable.
  if (!isQuoted && /^[a-z_]\w*(\.[a-z_]\w*)+$/i.test(value)) return false;
  const isPassphrase = /passw(or)?d$/i.test(name) && value.length >= 12 && !/passw(or)?d/i.test(value);
  return isPassphrase || (/[a-z]/i.test(value) && /\d/.test(value));
}

/** What is a secret in any kind of file: a private key, a token, or a made-up value under a name such as `password`. */
export function evidentSecretsIn(text: string): string[] {
  const inUrls = text.includes('://') ? (text.match(URL_PASSWORD) ?? []) : [];
  return [
    ...privateKeyLinesIn(text),
    ...(text.match(TOKEN) ?? []),
    ...inUrls.filter((value) => !/^([a-z]{1,11}|\d+)$/i.test(value) && !NOT_A_VALUE.test(value)),
    ...secretSettingsIn(text).flatMap((setting) => (isEvidentSecret(setting) ? setting.value : [])),
  ];
}

/** In a file that exists to hold secrets, no name has to mark them. */
function unnamedSecretsIn(text: string): string[] {
  const lines = text.split(/\r?\n/).filter((line) => !/^\s*(#|-----)/.test(line));
  const looksRandom = (word: string): boolean =>
    (word.match(/[A-Za-z\d]{12,}/g) ?? []).some((run) => /\d/.test(run) && /\D/.test(run));
  return lines.flatMap((line) => [
    ...(line.replace(/^[^=]*=(?!=|$)/, '').match(/[\w+!@#%^&*-]+/g) ?? []).filter(looksRandom),
    // A line of .pgpass or .htpasswd, a file that is one password, and .netrc.
    ...(/^(?:[^\s:=]+:)*([^\s:="'[\]{}<>]+)$|\bpassword +([^\s=]+)/.exec(line)?.slice(1) ?? []).filter(
      Boolean,
    ),
  ]);
}

/** The secrets in a settings file. `holdsOnlySecrets` is for files such as `.env` and keys. */
export function secretsInSettings(text: string, holdsOnlySecrets = false): string[] {
  const named = secretSettingsIn(text).map((setting) =>
    PLAIN_WORD.test(setting.value) && /pass|secret/i.test(setting.name) ? setting.text : setting.value,
  );
  const unnamed = holdsOnlySecrets ? unnamedSecretsIn(text) : [];
  return [...named, ...unnamed, ...recognisableIn(text), ...privateKeyLinesIn(text)].filter(
    (value) => !PLAIN_WORD.test(value),
  );
}

/** Fields that programs compare, and that hold no text of the user's. */
const IDENTIFIER_FIELD =
  /^(id|session|file|path|directory|type|kind|state|status|side|verdict|outcome|severity)$/;
const HASH = /^([\da-f]{20}|[\da-f]{40}|[\da-f]{64})$/;

/** A copy of a report or a record with each of its texts redacted. */
export function redactStrings<T>(data: T, redact: (text: string) => string): T {
  const text = JSON.stringify(data, (key, value: unknown) =>
    typeof value === 'string' && !IDENTIFIER_FIELD.test(key) && !HASH.test(value) ? redact(value) : value,
  );
  return JSON.parse(text) as T;
}

/** Takes the secrets of this line and this environment, and those given, out of any text, such as a test's output. */
export function redactorFor(
  line: string,
  env: NodeJS.ProcessEnv,
  known: string[] = [],
): (text: string) => string {
  const inLine = [...line.matchAll(NAMED_VALUE)].map((match) => (match[2] ?? '').replace(/^["']|["']$/g, ''));
  const inEnvironment = Object.entries(env).flatMap(([name, value = '']) =>
    IS_SECRET_NAME.test(name) && !/^[/~]/.test(value) ? [value] : recognisableIn(value),
  );
  const secrets = [...inLine, ...recognisableIn(line), ...inEnvironment, ...known]
    .filter((secret) => secret.length >= SHORTEST_SECRET && !secret.startsWith('$'))
    // Output often shows a value inside a quoted string.
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  const distinct = [...new Set(secrets)];
  return (text) => distinct.reduce((redacted, secret) => redacted.replaceAll(secret, REDACTED), text);
}
