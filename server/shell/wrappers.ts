import { splitArguments } from './flags';

interface Wrapper {
  /** The program, with the subcommand that it needs. */
  start: RegExp;
  /** Its flags that take a value. */
  valued?: RegExp;
  /** How many operands of its own come before the program. */
  operands?: number;
  changesUser?: boolean;
}

/** Programs that only start another program. */
const WRAPPERS: Wrapper[] = [
  { start: /^(sudo|doas)$/, valued: /^(-u|-g|--user|--group)$/, changesUser: true },
  { start: /^(env|cross-env)$/, valued: /^(-u|-C|--unset|--chdir)$/ },
  { start: /^(time|command|exec|nohup|corepack|stdbuf)$/ },
  { start: /^nice$/, valued: /^-n$/ },
  { start: /^g?timeout$/, valued: /^(-s|-k|--signal|--kill-after)$/, operands: 1 },
  { start: /^xvfb-run$/, valued: /^-[nsef]$/ },
  {
    start: /^((dotenvx?|foreman|honcho|op|doppler|infisical) run|dotenv|dotenv-flow|godotenv|env-cmd)$/,
    valued: /^(-[cefpv]|--(file|env|env-file|environments|config|project))$/,
  },
  { start: /^(direnv exec|aws-vault exec|envdir|envchain)$/, operands: 1 },
  {
    start: /^(npx|pnpx|bunx|npm exec|npm x|pnpm exec|pnpm dlx|yarn exec|yarn dlx|bun x)$/,
    valued: /^(-p|--package|-w|--workspace|--prefix)$/,
  },
  {
    start: /^(nyc|c8)$/,
    valued:
      /^(-r|-n|-x|-o|-e|--(reporter|include|exclude|require|extension|lines|functions|branches|statements|reports?-dir|temp-dir|config))$/,
  },
  {
    start: /^(uv run|uvx)$/,
    valued:
      /^(-p|-w|--(python|with|with-requirements|group|only-group|extra|package|project|directory|env-file|from))$/,
  },
  { start: /^(poetry|pipenv|pdm|hatch|rye|pixi|pipx) run$/, valued: /^(-e|--environment)$/ },
  { start: /^(conda|mamba|micromamba) run$/, valued: /^(-n|-p|--name|--prefix|--cwd)$/ },
  { start: /^(bundle|mise|asdf|pyenv|fnm) exec$/ },
  { start: /^rustup run$/, operands: 1 },
];

/** A program's name without its folder or a Windows extension. pnpm's short names `pn` and `pnx` are written out. */
export function programName(word: string | undefined = ''): string {
  return word
    .slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1)
    .replace(/\.(exe|cmd|bat|ps1)$/i, '')
    .replace(/^pn(x?)$/, (_name, x) => (x ? 'pnpx' : 'pnpm'));
}

/** `NAME=value`, or a substitution that prints such words, as in `env $(cat .env) npm test`. */
const SETTING = /^(\w+=|(\$\(|`)(?!which |command -v ))/;

function wrapperLength(argv: string[], throughSudo: boolean): number {
  const program = programName(argv[0]);
  for (const { start, valued = /^$/, operands = 0, changesUser } of WRAPPERS) {
    const named = start.test(`${program} ${argv[1]}`) ? 2 : Number(start.test(program));
    if (named === 0 || (changesUser && !throughSudo)) continue;
    const words = argv
      .map((value, start) => ({ text: value, value, literal: true, start }))
      .filter(({ value }, at) => at >= named && (!SETTING.test(value) || valued.test(argv[at - 1] ?? '')));
    const rest = splitArguments(words, valued, true).operands.slice(operands);
    // Python's dotenv takes its flags before the subcommand.
    const own = program === 'dotenv' ? /^(--|run)$/ : /^--$/;
    return rest.find(({ value }) => !own.test(value))?.start ?? 0;
  }
  return 0;
}

/** Where in `argv` each program starts: the first, then each one that a wrapper such as `npx` or `uv run` runs. */
export function programStarts(argv: string[], throughSudo = false): number[] {
  const length = wrapperLength(argv, throughSudo);
  const inner = length === 0 ? [] : programStarts(argv.slice(length), throughSudo);
  return [0, ...inner.map((at) => at + length)];
}

/** Where in `argv` the program that does the work starts. */
export function programIndex(argv: string[], throughSudo = false): number {
  return programStarts(argv, throughSudo).at(-1) ?? 0;
}
