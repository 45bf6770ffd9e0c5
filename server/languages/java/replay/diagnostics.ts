export interface JavacError {
  file: string;
  line: number;
  /** With the name that was not found, where the compiler gives one. */
  text: string;
  /** Where the name was sought, such as `class Gson` or `variable gson of type Gson`. */
  location?: string;
}

/** As Maven, javac itself and the Kotlin compiler write the place of an error. */
const PLACES = [
  /^\[ERROR\] (.+?\.(?:java|kt)):\s?[[(](\d+)(?:, ?\d+)?[\])] (?:error: )?(.*)/,
  /^\s*(.+?\.java):(\d+): error: (.*)/,
  /^e: (?:file:\/\/)?(.+?\.kt):(\d+):\d+ (.*)/,
];

export function compileErrorsIn(output: string): JavacError[] {
  const lines = output.split(/\r?\n/);
  return lines.flatMap((text, at) => {
    const [, file, line, message] = PLACES.map((place) => place.exec(text)).find(Boolean) ?? [];
    if (!file) return [];
    const isUnnamed = message === 'cannot find symbol';
    const details = isUnnamed ? lines.slice(at + 1, at + 5).join('\n') : '';
    const [, symbol, location] = /symbol: +(.*)(?:\n.*location: +(.*))?/.exec(details) ?? [];
    return {
      file: file.replaceAll('\\', '/').replace(/^\.\//, ''),
      line: Number(line),
      text: `${message}${symbol ? `: ${symbol}` : ''}`,
      location,
    };
  });
}

/** The name that the code asks for and does not get. */
export function missingName({ text }: JavacError): string | undefined {
  const names =
    /cannot find symbol: (?:static )?(?:\w+ )?([\w$]+)|(package \S+) does not exist|(?:method|constructor) (?:found for )?([\w$]+)/.exec(
      text,
    );
  return names?.[1] ?? names?.[2] ?? (names?.[3] && `a new signature of ${names[3]}`);
}
