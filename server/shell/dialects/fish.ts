import {
  bashLine,
  bashWord,
  interpolated,
  literalOf,
  part,
  readPlainLine,
  type WordPart,
  type WordSyntax,
} from './plain-lines';
import { Translator, type Translation } from './translation';

const WORDS: WordSyntax = [
  [/'((?:\\.|[^'\\])*)'/sy, part('quoted', (text) => text.replace(/\\(['\\])/g, '$1'))],
  [
    /"((?:\\.|\$\w+\b(?!\[)|[^"\\$])*)"/sy,
    ([, text = '']) => interpolated(text, /(?<!\\)\$(\w+)/, (piece) => piece.replace(/\\(["$\\])/g, '$1')),
  ],
  // Fish's own variables are in lower case, and are lists that no program sees.
  [/\$([A-Z_][A-Z\d_]*)\b(?!\[)/y, part('variable')],
  [/\\([^\w\n])/y, part('quoted')],
  [/(?:[\p{L}\p{N}_@%+=:,./*~^![\]-]|\{[\w.-]+(?:,[\w.-]+)+\})+/uy, part('bare')],
];
const KEYWORDS = /^(begin|end|if|else|for|while|switch|function|not|eval|exec|set)$/;
const JOINERS: Record<string, string> = { and: '&&', or: '||' };

function argumentOf(word: WordPart[], translator: Translator): string {
  const spelled = bashWord(word, /(^~|\*|\{[^}]*\})/);
  if (!word.some(({ kind, text }) => kind === 'bare' && text.includes('*'))) return spelled;
  const typed = literalOf(word);
  if (typed === undefined || /[^/]\*\*|[[\]]/.test(typed)) translator.refuse(spelled);
  // `**` descends even when more follows it in the same name.
  return translator.expand((typed ?? '').replace(/\*\*(?=[^/])/g, '**/*'), typed ?? '') ?? spelled;
}

/** `set -x NAME VALUE` and `set -e NAME`. A variable named like PATH is a list. */
function settingOf([flags, name, ...values]: WordPart[][]): string | undefined {
  const [flag = '', variable = ''] = [literalOf(flags), literalOf(name)];
  if (!/^\w+$/.test(variable)) return undefined;
  if (flag === '-e') return `unset ${variable}`;
  const joiner = variable.endsWith('PATH') ? ':' : "' '";
  return /^-[glU]?x[glU]?$/.test(flag)
    ? `export ${variable}=${values.map((value) => bashWord(value, /(^~)/)).join(joiner)}`
    : undefined;
}

function commandOf(words: WordPart[][], translator: Translator): string {
  const [program = '', first] = words.map(literalOf);
  const setting = program === 'set' ? settingOf(words.slice(1)) : undefined;
  if (setting) return setting;
  if (KEYWORDS.test(program)) translator.refuse(program);
  if (/^(source|\.)$/.test(program) && first?.endsWith('activate.fish'))
    return `source ${bashWord([{ kind: 'bare', text: first.replace(/\.fish$/, '') }], /(^~)/)}`;
  // Bash takes `NAME=value` for a setting only if the name is not quoted.
  const text = words.map((word) => argumentOf(word, translator).replace(/^'(\w+=)/, "$1'")).join(' ');
  if (/^(cd|pushd|popd)$/.test(program)) translator.enter(first);
  return text;
}

export function fromFish(line: string, cwd: string): Translation {
  const translator = new Translator(cwd);
  const commands: { text: string; next: string }[] = [];
  for (const { words, redirects, next } of readPlainLine(line, WORDS, translator)) {
    const [last, first = ''] = [commands.at(-1), literalOf(words[0])];
    const joiner = Object.hasOwn(JOINERS, first) ? JOINERS[first] : undefined;
    if (last && joiner) last.next = joiner;
    commands.push({
      text: [commandOf(words.slice(joiner ? 1 : 0), translator), ...redirects].join(' '),
      next,
    });
  }
  return { line: bashLine(commands), ...translator.notes };
}
