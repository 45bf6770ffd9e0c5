// Finds the secrets in the text of a file.
import {
  recognisableIn,
  SECRET_NAME,
  SHORTEST_SECRET,
  TOKEN,
  URL_PASSWORD,
} from '../platform/secret-patterns';

/** A setting in a `.env`, JSON, YAML or TOML file, or in code. */
const SETTING = new RegExp(
  String.raw`(?<![\w.-])(?=[\w.-]{1,80}["']?[ \t]*[:=])${SECRET_NAME}["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'(){}[\],;]+)(?=[ \t\r]*(?:#|$)))`,
  'gim',
);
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
