import type { Word } from '../../../shell/words';
import { chosenByCommand, rangeIn, type ProgramCall } from '../../../deps/commands/invocation';
import type { Project } from '../../../deps/project/project';
import type { Named } from '../../../deps/reference';
import { splitArguments } from '../../../shell/flags';
import type { CargoDependency } from '../formats/cargo';
import { crateUse } from './crate-use';
import { checkFlags } from './flags';
import { configsOver, settingOf } from './manifest/config';
import { manifestsOver } from './manifest/manifest';
import { externsOver } from './resolve/package';

const VALUED = new Set(
  `-p --package -F --features --rename --manifest-path --lockfile-path --path --base --git --branch --tag --rev --registry --index --target
  --targets --target-dir --root --version --vers --bin --example --profile -j --jobs --config -Z -C --color --message-format --install-path
  --pkg-url --pkg-fmt --bin-dir --strategies --disable-strategies --github-token --log-level --rate-limit`.split(
    /\s+/,
  ),
);

function checkCompilerArguments(project: Project, { folder }: ProgramCall, args: Word[]): Named[] {
  return args.flatMap((word, at) => {
    const lead = args[at - 1]?.value === '-Z' ? '-Z' : '';
    return lead || word.value.startsWith('-Z')
      ? checkFlags(project, folder, lead + word.text, word.start - lead.length)
      : [];
  });
}

/** The project's own entry for a name, since `cargo add` keeps the source that it already has. */
function declaredAs(project: Project, folder: string, name: string): CargoDependency | undefined {
  const shared = manifestsOver(project, folder).flatMap(({ manifest }) => manifest.shared);
  return [...externsOver(project, folder).map((one) => one.dependency), ...shared].find(
    ({ key }) => key === name,
  );
}

function checkInstall(
  project: Project,
  { folder, variables }: ProgramCall,
  command: string,
  args: Word[],
): Named[] {
  const { operands, options } = splitArguments(args, VALUED);
  if (options.has('--git') || options.has('--path')) return [];
  const option = (...names: string[]): Word | undefined =>
    names.flatMap((name) => options.get(name) ?? []).at(-1);
  const registry =
    option('--registry')?.value ??
    variables.CARGO_REGISTRY_DEFAULT ??
    settingOf(project, configsOver(project, folder), 'registry', 'default')?.value;
  const hasOwnIndex = options.has('--index') || /source|registr/.test(option('--config')?.value ?? '');
  return operands.flatMap((word) => {
    const [, name, typed] = /^([A-Za-z][\w-]*)(?:@(.*))?$/.exec(word.value) ?? [];
    if (!name) return [];
    const versionWord = typed === undefined ? option('--version', '--vers') : word;
    const wanted = typed ?? versionWord?.value ?? '';
    // `cargo install` takes a full version for exactly that one.
    const text = command !== 'add' && /^\d+\.\d+\.\d+/.test(wanted) ? `=${wanted}` : wanted;
    const version = versionWord && text ? { ...rangeIn(versionWord, wanted), text } : undefined;
    const known = command === 'add' ? declaredAs(project, folder, name) : undefined;
    const dependency = {
      key: name,
      name,
      ...known,
      ...rangeIn(word, name),
      version,
      registry: known?.registry ?? registry,
    };
    const use = crateUse(project, folder, dependency, 'install');
    return [hasOwnIndex && use.type === 'package' ? chosenByCommand(use, 'an index') : use];
  });
}

export function checkCommand(invocation: ProgramCall, project: Project): Named[] {
  const args = invocation.args.filter(({ value }, at) => at > 0 || !value.startsWith('+'));
  if (invocation.program !== 'cargo') return checkCompilerArguments(project, invocation, args);
  const [command, ...rest] = splitArguments(args, VALUED, true).operands;
  if (command && /^(add|install|binstall)$/.test(command.value))
    return checkInstall(
      project,
      invocation,
      command.value,
      args.filter((word) => word !== command),
    );
  // Before `--`, a `-Z` flag is Cargo's own.
  const divide = rest.findIndex(({ value }) => value === '--');
  return /^(rustc|rustdoc|clippy)$/.test(command?.value ?? '') && divide >= 0
    ? checkCompilerArguments(project, invocation, rest.slice(divide + 1))
    : [];
}
