// Shells whose syntax is not Bash's are not parsed. A line is accepted if it is made of these few tokens alone:
// words, variables, quotes, and the operators between commands. Whatever else it holds is refused.
import { quote } from '../words';
import type { Translator } from './translation';

export interface WordPart {
  kind: 'bare' | 'quoted' | 'variable';
  text: string;
}

export interface PlainCommand {
  words: WordPart[][];
  /** Redirects, as Bash writes them. */
  redirects: string[];
  next: string;
}

/** How one shell writes the parts of a word. Each pattern is tried in turn where the last part ended. */
export type WordSyntax = [pattern: RegExp, read: (match: RegExpExecArray) => WordPart[]][];

const OPERATOR = /&&|\|\||[|;\n]/y;
const REDIRECT = /\d?>&\d|([\d*&]?>>?) *(\$null\b|[\w./\\-]+)/y;
const BLANK = /[ \t\r]+|(?<=^|\s)#.*/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function redirectOf([whole, operator, target]: RegExpExecArray): string {
  if (!operator || !target) return whole;
  return `${operator.replace('*', '&')} ${target === '$null' ? '/dev/null' : target.replaceAll('\\', '/')}`;
}

export function readPlainLine(line: string, syntax: WordSyntax, translator: Translator): PlainCommand[] {
  let command: PlainCommand = { words: [], redirects: [], next: ';' };
  const commands = [command];
  let word: WordPart[] | undefined;
  const endCommand = (next: string): void => {
    command.next = next;
    commands.push((command = { words: [], redirects: [], next: ';' }));
  };

  for (let at = 0; at < line.length;) {
    const operator = matchAt(OPERATOR, line, at);
    const redirect = word ? null : matchAt(REDIRECT, line, at);
    const between = operator ?? redirect ?? matchAt(BLANK, line, at);
    const [match, read] = between
      ? []
      : (syntax
          .map(([pattern, each]) => [matchAt(pattern, line, at), each] as const)
          .find(([found]) => found) ?? []);
    if (match && read) {
      if (!word) command.words.push((word = []));
      word.push(...read(match));
    } else {
      word = undefined;
      if (redirect) command.redirects.push(redirectOf(redirect));
      else if (operator) endCommand(operator[0] === '\n' ? ';' : operator[0]);
      else if (!between) {
        translator.refuse(/\S*/.exec(line.slice(at))?.[0] ?? '');
        endCommand(';');
      }
    }
    at += (between ?? match)?.[0].length ?? 1;
  }
  return commands.filter(({ words }) => words.length > 0);
}

/** A word's text, where no variable is part of it. */
export function literalOf(word: WordPart[] = []): string | undefined {
  return word.some(({ kind }) => kind === 'variable') ? undefined : word.map(({ text }) => text).join('');
}

/** A Bash word for the same text. In bare parts, what `special` matches keeps its meaning. */
export function bashWord(word: WordPart[], special = /($^)/): string {
  const spell = ({ kind, text }: WordPart): string => {
    if (kind === 'variable') return `"\${${text}}"`;
    const pieces = kind === 'bare' ? text.split(special) : [text];
    return pieces.map((piece, at) => (at % 2 === 1 || !piece ? piece : quote(piece))).join('');
  };
  return word.map(spell).join('') || "''";
}

export function bashLine(commands: { text: string; next: string }[]): string {
  return commands
    .map(({ text, next }, at) =>
      at === commands.length - 1 ? text : text + (next === ';' ? ';' : ` ${next}`),
    )
    .join(' ');
}

export const part =
  (kind: WordPart['kind'], clean = (text: string) => text) =>
  (match: RegExpExecArray): WordPart[] => [{ kind, text: clean(match[1] ?? match[0]) }];

/** The parts of a text in double quotes. `variable` has one group, for the name. */
export function interpolated(text: string, variable: RegExp, clean: (text: string) => string): WordPart[] {
  return text
    .split(variable)
    .map((piece, at) =>
      at % 2 === 1 ? { kind: 'variable', text: piece } : { kind: 'quoted', text: clean(piece) },
    );
}
