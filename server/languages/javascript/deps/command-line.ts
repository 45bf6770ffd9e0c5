import type { Word } from '../../../shell/words';
import type { ProgramCall } from '../../../deps/commands/invocation';
import { splitArguments } from '../../../shell/flags';
import { readSpec, splitVersion } from './names';

/** A package that a command would fetch. */
export interface WantedPackage {
  word: Word;
  /** The part of the word that names it: `vite` in `npm create vite`. */
  typed: string;
  name: string;
  version: string;
  /** It is run by name, so it may be a program of another package. */
  mayBeBinary: boolean;
}

/** The options of npm, pnpm, Yarn, Bun and Deno that take the next word as their value. */
const VALUED =
  '--prefix --registry --tag --workspace --filter -F --filter-prod --dir -C --cwd --cache --cache-folder --cache-dir --userconfig --globalconfig --loglevel --omit --include --only --also --before --otp --scope --access --save-prefix --install-strategy --location --cpu --os --libc --script-shell --shell --node-options --node-arg --proxy --https-proxy --cafile --ca --reporter --store-dir --virtual-store-dir --modules-dir --modules-folder --global-folder --global-dir --lockfile-dir --network-timeout --network-concurrency --child-concurrency --fetch-retries --fetch-timeout --maxsockets --mutex --mode --backend --linker --config --allow-build --save-catalog-name --depth --audit-level --package --call --min-release-age --package-import-method --workspace-concurrency --log-level --cache-min --target --arch --platform --runtime --dist-url --python'.split(
    ' ',
  );
/** A file, a switch's value, or the end of a sentence. */
const NOT_A_PACKAGE = /\.(tgz|gz|tar|zip|[jt]sx|[cm]js|[cm]?ts|sh|json)$|^(true|false)$|\.$/;
const INSTALL = /^(add|i|in|ins|inst|install|isntall|install-test|it|a)$/;
const RUN = /^(exec|x|dlx)$/;

function valuedOptions(program: string, isRunning: boolean): Set<string> {
  // For pnpm `-w` is a switch, and when installing `-p` is one for all.
  return new Set([
    ...VALUED,
    ...(/^np[mx]$/.test(program) ? ['-w', '-c'] : []),
    ...(isRunning ? ['-p'] : []),
  ]);
}

function wantedIn(word: Word, mayBeBinary = false): WantedPackage[] {
  const { name: key, wanted } = splitVersion(word.value.replace(/^npm:/, ''));
  // A version that a variable holds is unknown, but the name is still a name.
  const spec = readSpec(key, /[$%]/.test(wanted) && !/[/:]/.test(wanted) ? '' : wanted);
  if (spec.from !== 'registry' || NOT_A_PACKAGE.test(spec.name)) return [];
  const { name, wanted: version } = spec;
  return [{ word, typed: name, name, version, mayBeBinary: mayBeBinary && wanted === '' }];
}

/** `create foo` runs `create-foo`, `create @scope` runs `@scope/create`, and so on. */
function initialiserIn(word: Word | undefined): WantedPackage[] {
  if (!word) return [];
  const { name: typed, wanted } = splitVersion(word.value);
  const name = /^@[^/]+$/.test(typed) ? `${typed}/create` : typed.replace(/^(@[^/]+\/)?/, '$1create-');
  return wantedIn({ ...word, value: wanted ? `${name}@${wanted}` : name }).map((one) => ({ ...one, typed }));
}

function runBy(program: string, args: Word[]): WantedPackage[] {
  const { operands, options } = splitArguments(args, valuedOptions(program, true), true);
  const packages = [...(options.get('-p') ?? []), ...(options.get('--package') ?? [])];
  if (packages.length > 0) return packages.flatMap((word) => wantedIn(word));
  const staysLocal = ['--no', '--no-install', '--offline', '-c', '--call', '--shell-mode'].some((option) =>
    options.has(option),
  );
  return operands[0] && !staysLocal ? wantedIn(operands[0], true) : [];
}

/** The packages that a command of npm, pnpm, Yarn, Bun or Deno would fetch from the npm registry. */
export function readCommand({ program, args }: Pick<ProgramCall, 'program' | 'args'>): WantedPackage[] {
  if (/^(npx|pnpx|bunx)$/.test(program)) return runBy(program, args);
  if (program === 'deno')
    return args.filter(({ value }) => value.startsWith('npm:')).flatMap((word) => wantedIn(word));
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return [];
  const leading = splitArguments(args, valuedOptions(program, false), true);
  const [verb, ...rest] = leading.operands;
  const action = verb?.value ?? '';
  if (program === 'yarn' && (action === 'global' || action === 'workspace'))
    return readCommand({ program, args: rest.slice(action === 'global' ? 0 : 1) });
  // `pnpm exec` and `yarn exec` run only what is installed.
  if (RUN.test(action) && (action === 'dlx' || /^(npm|bun)$/.test(program)))
    return runBy(program, leading.options.has('--package') ? args.filter((word) => word !== verb) : rest);

  const { operands, options: later } = splitArguments(rest, valuedOptions(program, false));
  if (later.has('--help') || later.has('-h')) return [];
  // Bun has templates of its own, and only npm's `init` takes an initialiser.
  if (program !== 'bun' && (action === 'create' || (action === 'init' && program === 'npm')))
    return initialiserIn(operands[0]);
  const installs = program === 'yarn' ? action === 'add' : INSTALL.test(action);
  return installs ? operands.flatMap((word) => wantedIn(word)) : [];
}
