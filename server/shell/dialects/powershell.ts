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
  [/'((?:''|[^'])*)'/y, part('quoted', (text) => text.replaceAll("''", "'"))],
  [
    /"((?:""|`["$`]|\$env:\w+|[^"`$])*)"/iy,
    ([, text = '']) => interpolated(text, /(?<!`)\$env:(\w+)/i, (piece) => piece.replace(/[`"](.)/g, '$1')),
  ],
  [/\$env:(\w+)/iy, part('variable')],
  // The call operator, which starts a command.
  [/(?<=(?:^|[;|&\n]) *)&(?= +\S)/y, part('bare')],
  [/(?!@\w+(?:\s|$)|--%)[\p{L}\p{N}_@%+=:,./\\*?~^![\]-]+/uy, part('bare')],
];
const CHANGES_FOLDER = /^(cd|sl|chdir|Set-Location|pushd|Push-Location)$/i;
/** Cmdlets that only show or trim text. A pipe through one hides the check's exit status, as one through `cat` does. */
const FILTERS =
  /^((Select|Tee|Where|Sort|Measure)-(Object|String)|Out-(String|Host|Null|File)|Write-\w+|Clear-Host|select|sls|cls)$/i;
/** Other cmdlets, their usual aliases, scripts and keywords. */
const OWN_PROGRAMS =
  /^([A-Z][a-z]+-[A-Z]\w+|del|ri|copy|move|ni|iex|if|foreach|for|while|try|function|\.)$|\.ps1$/;

const ENDS_WITH_STATUS =
  /[;\n]\s*(exit|echo|Write-Host|Write-Output|) *(\$LASTEXITCODE|"[\w :=]*\$LASTEXITCODE")\s*$/i;

const withSlashes = (word: WordPart[]): WordPart[] =>
  word.map((each) => ({ ...each, text: each.text.replaceAll('\\', '/') }));

/** `$env:NAME = VALUE`, where the value is quoted, a number or another variable. */
function settingOf(words: WordPart[][], isWindows: boolean): string | undefined {
  const [name, ...rest] = words.flat();
  const [sign, ...value] = rest;
  if (name?.kind !== 'variable' || sign?.kind !== 'bare' || !/^=\d*$/.test(sign.text)) return undefined;
  if (value.some(({ kind, text }) => kind === 'bare' && !/^\d+$/.test(text))) return undefined;
  // Git's Bash keeps PATH in a form of its own.
  if (isWindows && name.text.toUpperCase() === 'PATH') return undefined;
  return `export ${name.text}=${bashWord([{ kind: 'quoted', text: sign.text.slice(1) }, ...value])}`;
}

function commandOf(typed: WordPart[][], isWindows: boolean, translator: Translator): string {
  const setting = settingOf(typed, isWindows);
  if (setting) return setting;
  const [first = [], ...args] = literalOf(typed[0]) === '&' ? typed.slice(1) : typed;
  const program = literalOf(withSlashes(first));
  const script = program === '.' ? literalOf(withSlashes(args[0] ?? [])) : program;
  if (script && /\/activate(\.ps1)?$/i.test(script))
    return `source ${bashWord([{ kind: 'quoted', text: script.replace(/activate(\.ps1)?$/i, 'activate') }])}`;
  if (program && FILTERS.test(program)) return 'cat';
  if (program && CHANGES_FOLDER.test(program))
    return `cd ${bashWord(withSlashes(args.at(-1) ?? []), /(^~)/)}`;
  if (program === undefined || OWN_PROGRAMS.test(program))
    translator.refuse(program ?? `$env:${first[0]?.text}`);
  // A program gets its arguments as they are typed, backslashes and all. Only outside Windows are globs expanded.
  const special = isWindows ? undefined : /(^~|[*?])/;
  // Git's Bash would rewrite an argument such as `/api/users` as a Windows path.
  const looksLikePath = (word: WordPart[]): boolean => /(^|=)\//.test(literalOf(word) ?? '');
  const settings = isWindows && args.some(looksLikePath) ? ['MSYS_NO_PATHCONV=1'] : [];
  return [
    ...settings,
    bashWord(withSlashes(first), /(^~)/),
    ...args.map((word) => bashWord(word, special)),
  ].join(' ');
}

export function fromPowerShell(line: string, isWindows: boolean): Translation {
  const translator = new Translator(undefined);
  const commands = readPlainLine(line.replace(ENDS_WITH_STATUS, ''), WORDS, translator).map(
    ({ words, redirects, next }) => ({
      text: [commandOf(words, isWindows, translator), ...redirects].join(' '),
      next,
    }),
  );
  // Printing the status hides it, and passing it on does not.
  const [, verb] = ENDS_WITH_STATUS.exec(line) ?? [];
  const ending = verb === undefined || /^exit$/i.test(verb) ? '' : '; echo $?';
  return { line: bashLine(commands) + ending, ...translator.notes };
}
