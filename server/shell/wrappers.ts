/** Programs that only start another program, each with the subcommand it needs and its flags that take a value. */
const WRAPPERS: { start: RegExp; valued?: RegExp; operands?: number }[] = [
  { start: /^(env|cross-env)$/, valued: /^(-u|--unset)$/ },
  { start: /^(time|command|exec|nohup|corepack|stdbuf)$/ },
  { start: /^nice$/, valued: /^-n$/ },
  { start: /^g?timeout$/, valued: /^(-s|-k|--signal|--kill-after)$/, operands: 1 },
  { start: /^xvfb-run$/, valued: /^-[nsef]$/ },
  { start: /^(dotenv|dotenvx run|env-cmd)$/, valued: /^-[efv]$/ },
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

/** A program's name without its folder or a Windows extension. */
export function programName(word: string | undefined = ''): string {
  return word
    .slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1)
    .replace(/\.(exe|cmd|bat|ps1)$/i, '');
}

function wrapperLength(argv: string[]): number {
  const program = programName(argv[0]);
  for (const { start, valued, operands = 0 } of WRAPPERS) {
    let at = start.test(`${program} ${argv[1]}`) ? 2 : Number(start.test(program));
    if (at === 0) continue;
    for (let word = argv[at]; word !== undefined && /^(-|\w+=)/.test(word); word = argv[at]) {
      at += valued?.test(word) ? 2 : 1;
      if (word === '--') break;
    }
    return at + operands < argv.length ? at + operands : 0;
  }
  return 0;
}

/** Where in `argv` the program that does the work starts: past `npx`, `env A=1`, `uv run` and their like. */
export function programIndex(argv: string[]): number {
  const length = wrapperLength(argv);
  return length === 0 ? 0 : length + programIndex(argv.slice(length));
}
