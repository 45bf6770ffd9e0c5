import { programName } from './wrappers';

/**
 * What a command is for, by its name alone.
 * - `setup` changes only the shell; `build` makes output from the source; `lint` reads it.
 * - `suite` runs tests through something we can't see into; `script` runs a file or a snippet.
 * - `assertion` and `filter` only look at text; `outward` is never repeated; `other` is unknown.
 */
export type CommandRole =
  'setup' | 'build' | 'lint' | 'suite' | 'script' | 'assertion' | 'filter' | 'outward' | 'other';

const TEST_WORD = String.raw`(tests?|specs?|unit|unittests?|e2e|integration|coverage|cov|pytest|jest|vitest|mocha)`;
const TEST_NAME = new RegExp(String.raw`^(t|(\w+[:_-])?${TEST_WORD}([:_.-].*)?)$`);
const LINT_NAME = /(^|[:_-])(lint|eslint|prettier|format|fmt|style|types?|typecheck|tsc|tsd|dts)($|[:_-])/;
const BUILD_NAME = /(^|[:_./-])(build|compile|bundle|generate|codegen|transpile)($|[:_.-])/;
const STARTS_WITH_TEST = new RegExp(String.raw`^(t$|check$|${TEST_WORD}($|[:_.-]))`);
const OUTWARD_NAME = /(^|[:_./-])(deploy|publish|push|upload|install|uninstall|notify|migrate)($|[:_.-])/;
/** Alone these name a release or a server. In `build:release` or `test:dev` they name a mode. */
const MODE_NAME = /(^|[:_./-])(release|dev|serve|start)($|[:_.-])/;

/** The role that the name of a package script or a make target suggests. A word that forbids outweighs the others. */
export function roleOfTarget(name: string): CommandRole {
  if (OUTWARD_NAME.test(name)) return STARTS_WITH_TEST.test(name) ? 'other' : 'outward';
  if (LINT_NAME.test(name)) return 'lint';
  if (BUILD_NAME.test(name)) return 'build';
  if (MODE_NAME.test(name) && !STARTS_WITH_TEST.test(name)) return 'outward';
  return TEST_NAME.test(name) ? 'suite' : 'other';
}

/** In `db:test:reset`, "test" may name a database or a stage. Only what such a target runs can show that it tests. */
export const onlyMentionsTests = (name: string): boolean =>
  roleOfTarget(name) === 'suite' && (!STARTS_WITH_TEST.test(name) || MODE_NAME.test(name));

/** Whether a program or a script file is named for something that must not be repeated, as `deploy-test.sh` is. */
export const isNamedOutward = (file: string | undefined): boolean =>
  /^(deploy|publish|release|push|upload|install|notify)(?=$|[_.-])(?!.*[._](test|spec|repro)\.([cm]?[jt]s|py|rb)$)/.test(
    programName(file),
  );

const ROLES: [CommandRole, RegExp][] = [
  [
    'setup',
    /^(export|unset|set|declare|typeset|readonly|read|printf -v|source|\.|eval|shopt|ulimit|umask|deactivate|workon)( |$)/,
  ],
  [
    'setup',
    /^((nvm|fnm|sdk|rvm|gvm) use|(pyenv|rbenv|asdf) shell|(pyenv|conda|mamba|micromamba) (de)?activate|module (un)?load)( |$)/,
  ],
  ['lint', /^(vue-)?tsc .*--noEmit/i],
  [
    'lint',
    /^(eslint|prettier|biome|oxlint|xo|standard|semistandard|stylelint|tslint|jshint|tsd|attw|publint|knip|flow|ruff|flake8|black|isort|mypy|pyright|pylint|gofmt|golangci-lint)( |$)/,
  ],
  ['lint', /^(cargo (clippy|fmt|check)|go (vet|fmt)|node (-c|--check))( |$)/],
  ['outward', /^(cmake --install|python[\d.]* -m (pip|venv|twine|http\.server)|ninja .*install)( |$)/],
  [
    'build',
    /^(tsc|tsup|tsdown|esbuild|rollup|webpack|babel|swc|unbuild|cmake|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|javac|rustc|protoc)( |$)/,
  ],
  [
    'build',
    /^(vite build|cargo build|go (build|generate)|prisma generate|node-gyp|meson (setup|compile)|python[\d.]* setup\.py build(_ext)?)( |$)/,
  ],
  ['build', /^mvnw?( -\S+| clean)*( (test-)?compile| package(?=.* -DskipTests))( -\S+)*$/],
  ['build', /^gradlew?( -\S+| clean)*( \S*(assemble|[cC]lasses|compile\w+))( -\S+)*$/],
  [
    'suite',
    /^(tox|nox|ava|tap|tape|uvu|jasmine|borp|rspec|phpunit|prove|bats|nose2|python[\d.]* -m (tox|nox|nose2))( |$)/,
  ],
  [
    'suite',
    /^(bun|deno|dotnet|swift|mix|dart|flutter|meson|hatch|zig build|cargo nextest) (test|run(?<=nextest run))( |$)/,
  ],
  ['assertion', /^(test|\[\[?|diff|cmp|grep|egrep)( |$)/],
  [
    'filter',
    /^(echo|printf|cat|head|tail|sort|uniq|wc|cut|tr|jq|rg|less|more|column|true|false|:|pwd|ls|sleep|clear|exit|date|which)( |$)/,
  ],
  [
    'outward',
    /^(git|gh|glab|hg|svn|curl|wget|ssh|scp|rsync|docker|docker-compose|podman|kubectl|helm|terraform|aws|gcloud|az|vercel|netlify|firebase|heroku|fly|wrangler)( |$)/,
  ],
  [
    'outward',
    /^(sudo|apt|apt-get|brew|pip[\d.]*|pipx|uv|poetry|conda|gem|twine|codecov|coveralls|semantic-release|changeset|changelogen|np|kill|pkill|killall|open|code|say|mail|xargs)( |$)/,
  ],
  ['outward', /^(cargo (install|publish|add|remove|update)|go (get|install|mod))( |$)/],
];

const INTERPRETERS =
  /^(node|nodejs|tsx|ts-node|vite-node|deno|bun|python[\d.]*|py|pypy3?|ruby|perl|php|java|bash|sh|zsh)$/;
const TASK_RUNNERS = /^(g?make|just|task|ninja|rake|turbo|nx|lerna|run-s|run-p|npm-run-all|gulp|grunt)$/;
const VALUED_TASK_FLAG = /^(-C|-f|-F|-p|--directory|--file|--filter|--scope|--justfile)$/;

/** Whether this command starts scripts or recipes of the project that its words don't show. */
export function hidesSteps(argv: string[]): boolean {
  return TASK_RUNNERS.test(programName(argv[0])) || /\.(ba)?sh$/.test(scriptFile(argv) ?? '');
}

/** A command that only moves files about, inside the folder that it runs in. */
export function arrangesFiles([program, ...args]: string[]): boolean {
  return (
    /^(mkdirp?|rm|rimraf|del|cp|cpy|copyfiles|ncp|mv|chmod|touch|shx)$/.test(programName(program)) &&
    !args.some((arg) => /^([/~$]|\w:)|\.\./.test(arg))
  );
}

/** The targets that a task runner such as make is given. None for any other program. */
export function targetsOf([program, ...args]: string[]): string[] {
  const isTarget = (arg: string, at: number): boolean =>
    !/^(-|\d+$|\w+=|run$|run-many$)/.test(arg) && !VALUED_TASK_FLAG.test(args[at - 1] ?? '');
  return TASK_RUNNERS.test(programName(program)) ? args.filter(isTarget) : [];
}

function roleOfTasks(program: string, args: string[]): CommandRole {
  const roles = targetsOf([program, ...args]).map((target) =>
    target === 'check' ? 'suite' : target === 'all' ? 'build' : roleOfTarget(target),
  );
  if (roles.length === 0) return /make|ninja/.test(program) ? 'build' : 'other';
  return (['outward', 'suite', 'build', 'lint'] as const).find((role) => roles.includes(role)) ?? 'other';
}

/** The file that a `script` command runs, as it is named there. */
export function scriptFile([program = '', ...args]: string[]): string | undefined {
  if (!INTERPRETERS.test(programName(program)) && !/^(go|cargo)$/.test(program)) return program;
  if (args.some((arg) => /^(-[cep]|--eval|--print)$/.test(arg))) return undefined;
  return args.find(
    (arg, at) => /^[^-].*\.\w+$/.test(arg) && !/^(-r|--require|--import|--loader)$/.test(args[at - 1] ?? ''),
  );
}

/** Where a project keeps a runner of its own, which takes a file of tests. */
export const OWN_RUNNER = /^((bin|scripts?|tests?)\/)?(run_?)?tests?(\.sh|\.py)?$/;

export const isNamedForTests = (file: string): boolean =>
  /(^|[/_.-])((run)?tests?|specs?|repro\w*|check|verify)($|[/_.-])/.test(file);

function roleOfScript(argv: string[]): CommandRole {
  const file = programName(scriptFile(argv));
  if (isNamedOutward(file)) return 'outward';
  if (file === 'runtests.py') return 'suite';
  if (isNamedForTests(file)) return 'script';
  return file === 'configure' || BUILD_NAME.test(file) ? 'build' : 'script';
}

/** `argv` starts at the program that does the work. Test runners and package scripts are recognised before this. */
export function roleOf(argv: string[]): CommandRole {
  const [word, ...args] = argv;
  if (word === undefined) return 'setup';
  const program = programName(word);
  const line = [program, ...args].join(' ');
  // A project's own `bin/test` is not the shell's `test`.
  if (program === 'test' && word.includes('/') && !/^(\/usr)?\/bin\/test$/.test(word)) return 'script';
  const listed = ROLES.find(([, pattern]) => pattern.test(line));
  if (listed) return listed[0];
  if (TASK_RUNNERS.test(program)) return roleOfTasks(program, args);
  if (INTERPRETERS.test(program))
    return args.some((arg) => /^(--version|--help|-V|-v)$/.test(arg)) && args.length === 1
      ? 'filter'
      : roleOfScript(argv);
  if (word.includes('/') || /^(go|cargo) run /.test(line)) return roleOfScript(argv);
  return isNamedOutward(program) && program !== 'install' ? 'outward' : 'other';
}

/** Commands that only read, so that nothing is lost when one is left out, and nothing changes when it is repeated. */
export function onlyReads(argv: string[]): boolean {
  const reader =
    /^(dirname|basename|realpath|readlink|nproc|uname|mktemp|seq|command -v|git (rev-parse|ls-files|diff|describe|show|log)|go (env|list)|npm (root|prefix)|pkg-config|find(?!.* -(exec|delete|ok|fprint))|poetry env|conda (shell\S*|info)|brew (--prefix|shellenv)|xargs( -[0dL]\s*\S*)?$)( |$)/;
  return ['filter', 'assertion'].includes(roleOf(argv)) || reader.test(argv.join(' '));
}
