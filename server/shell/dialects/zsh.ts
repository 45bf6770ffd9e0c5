import { parseShell, type ShellStatement, type SimpleCommand } from '../parse';
import { quote, type Word } from '../words';
import { Translator, type Translation } from './translation';

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
/** Outside quotes: a command's path, a glob's qualifier or group, a range of numbers, a glob that follows links. */
const OWN_WORD = /^=\w|(?<![$<>(])\(|<\d*-\d*>|\*{3}/;
/** Outside single quotes: a parameter's flags, modifiers and subscripts. */
const OWN_EXPANSION = /\$\{?[(=~^]\w*\)|\$\{?[=~^]\w|\$\{?\w+(:[aAehlqQrtu]\b|\[)/;
const VARIABLE = /\$(\w+)|\$\{(\w+)\}/g;

/** `change` sees what lies outside quotes, and `keep` the rest. */
function mapUnquoted(text: string, change: (bare: string) => string, keep = (part: string) => part): string {
  return text
    .split(new RegExp(`(${QUOTED.source})`, 's'))
    .map((part, at) => (at % 2 === 0 ? change(part) : keep(part)))
    .join('');
}

function globOf({ text }: Word): string {
  const literally = (part: string): string =>
    (part.startsWith('\\') ? part.slice(1) : part.slice(1, -1)).replace(/[*?[\]{}()!]/g, '\\$&');
  // Only a whole `**/` descends.
  return mapUnquoted(text, (bare) => bare, literally).replace(/(?<=[^/])\*\*|\*\*(?!\/)/g, '*');
}

function translateWord(word: Word, translator: Translator): string {
  const bare = word.text.replace(QUOTED, '');
  const isOwn =
    (word.literal && OWN_WORD.test(bare)) || OWN_EXPANSION.test(word.text.replace(/'[^']*'/g, ''));
  if (isOwn || (!word.literal && bare.includes('**/'))) translator.refuse(word.text);
  // Zsh neither splits a variable's value nor expands globs in it.
  if (!word.literal)
    return word.substitutions?.length
      ? word.text
      : mapUnquoted(word.text, (part) => part.replace(VARIABLE, '$${$1$2:+"$${$1$2}"}'));
  if (bare.includes('**/')) return translator.expand(globOf(word), word.text) ?? quote(word.value);
  // Bash expands the others alike. Whether they match says whether the line ran at all.
  if (/[*?]|\[.+\]/.test(bare) && translator.directory && !bare.startsWith('~'))
    translator.expand(globOf(word), word.text);
  return word.text;
}

function editsOf({ words }: SimpleCommand, translator: Translator): [Word, string][] {
  const [program, ...args] = words;
  if (program?.text === 'noglob')
    return [
      [program, ''],
      ...args.map((word): [Word, string] => [word, word.literal ? quote(word.value) : word.text]),
    ];
  if (program?.text === 'setopt' || program?.text === 'unsetopt') translator.refuse(program.text);
  if (program?.text === 'export') return [];
  const edits = words.map((word): [Word, string] => [word, translateWord(word, translator)]);
  if (/^(cd|pushd|popd)$/.test(program?.text ?? ''))
    translator.enter(args[0]?.literal ? args[0].value : undefined);
  return edits;
}

function editsIn(statements: ShellStatement[], translator: Translator): [Word, string][] {
  return statements.flatMap((statement) => {
    if (statement.type === 'command') return editsOf(statement, translator);
    const { directory } = translator;
    const edits = editsIn(statement.body, translator);
    if (statement.type === 'subshell') translator.directory = directory;
    return edits;
  });
}

/** Zsh is read as Bash, and the words that mean something else there are rewritten. */
export async function fromZsh(line: string, cwd: string): Promise<Translation> {
  const translator = new Translator(cwd);
  const { statements, complete } = await parseShell(line);
  const edits = editsIn(statements, translator).sort(([a], [b]) => b.start - a.start);
  if (!complete) translator.refuse(/\S*[(<]\S*/.exec(line)?.[0] ?? line);
  const translated = edits.reduce(
    (text, [word, newText]) =>
      text.slice(0, word.start) + newText + text.slice(word.start + word.text.length),
    line,
  );
  return { line: translated, ...translator.notes };
}
