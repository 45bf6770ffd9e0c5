import type { Word } from '../../../shell/words';
import { splitArguments, type SplitArguments } from '../../../shell/flags';
import type { Installer } from '../formats/model';

/** What an install command asks for. */
export interface InstallRequest {
  installer: Installer;
  /** The words that are requirements. */
  wanted: Word[];
  /** A program to run, which is also the distribution's name unless an option gives that. */
  program?: Word;
  options: SplitArguments['options'];
}

const setOf = (...lists: string[]): Set<string> => new Set(lists.join(' ').split(/\s+/));

const INDEX_OPTIONS = '-i --index-url --pypi-url --extra-index-url -f --find-links --trusted-host';
const SHARED_OPTIONS = `-r --requirement -c --constraint --build-constraint -t --target --prefix --python --python-version --cache-dir
  --no-binary --only-binary -C --config-settings --config-setting --keyring-provider --group --cert --client-cert`;
const PIP_OPTIONS = setOf(
  INDEX_OPTIONS,
  SHARED_OPTIONS,
  `-e --editable -d --dest -w --wheel-dir -b --build --platform --implementation --abi --root --src --upgrade-strategy
  --global-option --install-option --build-option --progress-bar --root-user-action --report --log --log-file --local-log --proxy
  --retries --resume-retries --timeout --default-timeout --exists-action --use-feature --use-deprecated --uploaded-prior-to
  --all-releases --only-final --requirements-from-script --source --source-dir --source-directory --destination-directory -o --output`,
);
const UV_OPTIONS = `${INDEX_OPTIONS} ${SHARED_OPTIONS} -p --requirements --constraints --override --overrides --excludes -b --build-constraints
  --extra --optional --index --default-index --index-strategy --resolution --prerelease --fork-strategy --exclude-newer --exclude-newer-package
  -P --upgrade-package --reinstall-package --refresh-package --no-binary-package --no-build-package --no-build-isolation-package
  --config-settings-package --link-mode --python-platform --python-preference --torch-backend --color --directory --project
  --config-file --allow-insecure-host --package --bounds --rev --tag --branch --marker --from -w --with --with-editable
  --with-requirements --with-executables-from --env-file --no-group --only-group --no-extra --no-install-package --preview-features`;
const UV_ADD_OPTIONS = setOf(UV_OPTIONS, '-m --script');
const UV_PIP_OPTIONS = setOf(UV_OPTIONS, '-e --editable');
const PIPX_OPTIONS = setOf(
  INDEX_OPTIONS,
  '--python --pip-args --suffix --spec --preinstall -r --requirement --with --backend',
);
const POETRY_OPTIONS = setOf(
  '-G --group -E --extras --python --platform --markers --source -C --directory -P --project --optional',
);
const PDM_OPTIONS = setOf(
  '-G -dG --group -e --editable -p --project -L --lockfile -c --config --venv -k --skip -C --config-setting --override',
);
const PIPENV_OPTIONS = setOf(
  INDEX_OPTIONS,
  '-e --editable -r --requirements --python --categories --index --pypi-mirror --extra-pip-args',
);

const valuesOf = ({ options }: Pick<SplitArguments, 'options'>, ...names: string[]): Word[] =>
  names.flatMap((name) => options.get(name) ?? []);

/** The first word that is no option, and the words after it. */
function subcommand(args: Word[], valued: Set<string>): [string, Word[]] {
  const [first, ...rest] = splitArguments(args, valued, true).operands;
  return [first?.value ?? '', rest];
}

function installing(installer: Installer, args: Word[], valued: Set<string>, skipped = 0): InstallRequest {
  // Short flags may be joined, as in `-Ur requirements.txt`, where the last one takes the value.
  const joined = args
    .map(({ value }) => value)
    .filter((value) => /^-[Uqvu]+\w$/.test(value) && valued.has(`-${value.at(-1)}`));
  const all = splitArguments(args, new Set([...valued, ...joined]));
  return {
    installer,
    options: all.options,
    wanted: [...all.operands.slice(skipped), ...valuesOf(all, '--with', '--preinstall')],
  };
}

function running(installer: Installer, args: Word[], valued: Set<string>, runsTool: boolean): InstallRequest {
  const own = splitArguments(args, valued, true);
  const named = valuesOf(own, '--from', '--spec');
  const program = runsTool && named.length === 0 ? own.operands[0] : undefined;
  return { installer, options: own.options, wanted: [...named, ...valuesOf(own, '--with', '-w')], program };
}

function readUv(args: Word[]): InstallRequest | undefined {
  const [command, rest] = subcommand(args, UV_PIP_OPTIONS);
  if (command === 'add') return installing('uv', rest, UV_ADD_OPTIONS);
  if (command === 'run') return running('uv', rest, UV_PIP_OPTIONS, false);
  const [action, inner] = subcommand(rest, UV_PIP_OPTIONS);
  if (command === 'tool' && action === 'run') return running('uv', inner, UV_PIP_OPTIONS, true);
  if (action !== 'install' || !/^(pip|tool)$/.test(command)) return undefined;
  const request = installing('uv', inner, UV_PIP_OPTIONS);
  const source = valuesOf(request, '--from');
  return source.length > 0 ? { ...request, wanted: source } : request;
}

function readPipx(args: Word[]): InstallRequest | undefined {
  const [command, rest] = subcommand(args, PIPX_OPTIONS);
  if (command === 'run') return running('pip', rest, PIPX_OPTIONS, true);
  return /^(install|inject)$/.test(command)
    ? installing('pip', rest, PIPX_OPTIONS, Number(command === 'inject'))
    : undefined;
}

function readProjectTool(program: string, args: Word[]): InstallRequest | undefined {
  const valued = program === 'poetry' ? POETRY_OPTIONS : program === 'pdm' ? PDM_OPTIONS : PIPENV_OPTIONS;
  const [command, rest] = subcommand(args, valued);
  if (command === 'self') return readProjectTool(program, rest);
  const isInstall = command === (program === 'pipenv' ? 'install' : 'add');
  return isInstall ? installing(program === 'poetry' ? 'poetry' : 'pip', rest, valued) : undefined;
}

/** Nothing for a command that installs nothing. */
export function readCommand(program: string, args: Word[]): InstallRequest | undefined {
  if (/^(python|pypy|py$)/.test(program)) {
    const at = args.findIndex(({ value }) => /^-[IEsSuBq]*m/.test(value));
    if (at < 0 || args.slice(0, at).some(({ value }) => /^-c$|\.py$/.test(value))) return undefined;
    const joined = args[at]?.value.replace(/^-[^m]*m/, '');
    return joined
      ? readCommand(joined, args.slice(at + 1))
      : readCommand(args[at + 1]?.value ?? '', args.slice(at + 2));
  }
  if (program === 'uv') return readUv(args);
  if (program === 'uvx') return running('uv', args, UV_PIP_OPTIONS, true);
  if (program === 'pipx') return readPipx(args);
  if (/^(poetry|pdm|pipenv)$/.test(program)) return readProjectTool(program, args);
  const [command, rest] = subcommand(args, PIP_OPTIONS);
  return /^pip[\d.]*$/.test(program) && /^(install|download|wheel)$/.test(command)
    ? installing('pip', rest, PIP_OPTIONS)
    : undefined;
}
