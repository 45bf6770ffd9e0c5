import {
  RECOGNISABLE,
  recognisableIn,
  SECRET_NAME,
  SHORTEST_SECRET,
  TOKEN,
  URL_PASSWORD,
} from '../platform/secret-patterns';

export const REDACTED = '[redacted]';

const VALUE = String.raw`(?:"[^"]*"|'[^']*'|[^\s"';&|]+)`;
const IS_SECRET_NAME = new RegExp(`^${SECRET_NAME}$`, 'i');
const NAMED_VALUE = new RegExp(
  String.raw`(?<![\w.-])(${SECRET_NAME}=|--${SECRET_NAME} +(?!-))(${VALUE})`,
  'gi',
);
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
