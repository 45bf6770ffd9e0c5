import { homedir } from 'node:os';
import path from 'node:path';
import { parseJson, readText } from '../../../../../platform/files';
import {
  isInside,
  LONGEST_SELECTION,
  splitAt,
  type OutputFollower,
  type RelayContext,
  type RelayedTool,
} from '../../../../../lab/runners/probes/shared/relayed-tool';
import { flagValue, withoutFlags } from '../../../../../shell/flags';

export interface CompilerSpan {
  file_name: string;
  line_start: number;
  column_start: number;
  is_primary: boolean;
  label: string | null;
  expansion: { span: CompilerSpan } | null;
}

/** A line of `--message-format=json`. */
export interface CargoMessage {
  reason: string;
  package_id?: string;
  manifest_path?: string;
  target?: { name: string; kind: string[]; src_path: string; doctest: boolean };
  executable?: string | null;
  message?: {
    level: string;
    message: string;
    rendered: string;
    code: { code: string } | null;
    spans: CompilerSpan[];
  };
}

/** Stands in for a target folder that lies outside the sandbox. */
export const OWN_TARGET_FOLDER = '.cargo-target';
/** Ids that can't be given to `--exact` start with these. */
export const DOCTEST_ID = 'doc:';
export const TARGET_ID = 'target:';

/** Only a single thread names a test as it starts, which is how a hang or an abort is placed. */
const MOST_RUN_SERIALLY = 24;
const VALUED =
  /^(-[pjFZC]|--(package|exclude|jobs|features|bin|example|test|bench|profile|target|manifest-path|lockfile-path|config|color|target-dir|message-format))$/;
const VALUED_FOR_HARNESS = /^(-Z|--(skip|test-threads|shuffle-seed))$/;
const REWRITES_SNAPSHOTS = [
  'UPDATE_EXPECT',
  'TRYBUILD',
  'SNAPSHOTS',
  'BLESS',
  'UPDATE_GOLDENFILES',
  'INSTA_FORCE_PASS',
];

/** Nextest hands the messages on while Cargo prints, so one may start in the middle of a line. */
export function cargoMessage(line: string): CargoMessage | undefined {
  const start = line.search(/\{"reason":"(compiler|build)-/);
  return start < 0 ? undefined : (parseJson(line.slice(start)) as CargoMessage | undefined);
}

const isOperand = (args: string[], at: number, valued: RegExp): boolean =>
  !/^[-+]/.test(args[at] ?? '') && !valued.test(args[at - 1] ?? '');
const subcommandIndex = (args: string[]): number => args.findIndex((_, at) => isOperand(args, at, VALUED));

export function runsCargoTests(args: string[]): boolean {
  return (
    /^(test|t|nextest (run|r))( |$)/.test(args.slice(subcommandIndex(args)).join(' ')) &&
    !args.some((arg) => /^(--no-run|--list|--help|-h)$/.test(arg))
  );
}

/** The build folders that Cargo's configuration files name, for a command that starts in `cwd`. */
function configuredFolders(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const homes = [env.CARGO_HOME ?? path.join(homedir(), '.cargo')];
  for (let folder = cwd, last = ''; folder !== last; last = folder, folder = path.dirname(folder))
    homes.push(path.join(folder, '.cargo'));
  return homes.flatMap((home) => {
    const text = readText(path.join(home, 'config.toml')) ?? readText(path.join(home, 'config')) ?? '';
    return [...text.matchAll(/\b(?:target|build)-dir\s*=\s*["'](.*?)["']/g)].map(([, folder = '']) =>
      folder.includes('{cargo-cache-home}') ? home : path.resolve(home, '..', folder),
    );
  });
}

/** A build of the base in a folder that the user's own builds share would be taken for theirs. */
export function keepBuildInside({ root, cwd, env }: Pick<RelayContext, 'root' | 'cwd' | 'env'>): void {
  const variables = ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR', 'CARGO_BUILD_BUILD_DIR'];
  const folders = [...variables.flatMap((name) => env[name] ?? []), ...configuredFolders(cwd, env)];
  if (folders.every((folder) => !folder.includes('{cargo') && isInside(root, path.resolve(cwd, folder))))
    return;
  for (const name of variables) env[name] = path.join(root, OWN_TARGET_FOLDER);
}

/** The arguments for Cargo and for the test harness that run these tests. */
function select(own: string[], harness: string[], ids: string[]): [string[], string[]] {
  if (ids.some((id) => id.startsWith(TARGET_ID)) || ids.join(' ').length > LONGEST_SELECTION)
    return [own, harness];
  const cargo = own.filter((_, at) => !isOperand(own, at, VALUED));
  const flags = harness.filter((arg, at) => arg !== '--exact' && !isOperand(harness, at, VALUED_FOR_HARNESS));
  const filters = [...new Set(ids.map((id) => id.replace(new RegExp(`^${DOCTEST_ID}`), '')))];
  if (ids.some((id) => id.startsWith(DOCTEST_ID))) return [cargo, [...flags, ...filters]];
  // With a name among its own arguments, Cargo leaves out doctests and examples.
  return [
    [...cargo, ...filters.slice(0, 1)],
    [...flags, '--exact', ...filters.slice(1)],
  ];
}

function nextestArguments(own: string[], ids: string[] | undefined): string[] {
  const filter = ids?.map((id) => `test(=${id})`).join('|');
  const selects = filter !== undefined && filter.length < LONGEST_SELECTION;
  const reporting =
    /^--(retries|max-fail|(final-)?status-level|(failure|success)-output|cargo-message-format)$/;
  const kept = withoutFlags(own, /^--(fail-fast|ff|nff|no-?capture|cargo-quiet)$/, reporting);
  return [
    ...(selects
      ? [...withoutFlags(kept, undefined, /^(-E|--filterset|--filter-expr)$/), '-E', filter]
      : kept),
    ...['--no-fail-fast', '--retries=0', '--cargo-message-format=json', '--status-level=all'],
    ...['--final-status-level=none', '--failure-output=immediate', '--success-output=never'],
  ];
}

function follow(): OutputFollower {
  let isBuilt = false;
  return {
    show(line) {
      const message = cargoMessage(line);
      isBuilt ||= message?.reason === 'build-finished';
      return message ? (message.message?.rendered ?? '') : `${line}\n`;
    },
    isCompiling: () => !isBuilt,
  };
}

export const cargoTool: RelayedTool = (given, context) => {
  const { env, only } = context;
  const at = subcommandIndex(given);
  if (/^(install|binstall|uninstall|publish|fetch|update|add|remove|clean)$/.test(given[at] ?? ''))
    return { kind: 'skip' };
  const [forCargo, forProgram] = splitAt(given, /^--$/);
  env.CARGO_TARGET_DIR = flagValue(forCargo, /^--target-dir$/) ?? env.CARGO_TARGET_DIR;
  keepBuildInside(context);
  // The base's lockfile may lack a dependency of the new tests.
  const unlocked = withoutFlags(forCargo, /^--(locked|frozen)$/, /^--target-dir$/);
  const kind = /^(clippy|fmt|check)$/.test(given[at] ?? '') ? 'lint' : 'plain';
  if (!runsCargoTests(given)) return { kind, args: [...unlocked, ...given.slice(forCargo.length)] };

  for (const name of [...REWRITES_SNAPSHOTS, 'RUST_TEST_NOCAPTURE']) delete env[name];
  Object.assign(env, {
    INSTA_UPDATE: 'no',
    CARGO_TERM_QUIET: 'false',
    CARGO_TERM_VERBOSE: 'false',
    CARGO_TERM_COLOR: 'never',
  });
  if (only && only.length <= MOST_RUN_SERIALLY) env.RUST_TEST_THREADS = '1';

  const plain = withoutFlags(
    unlocked,
    /^(-q|-v+|--(quiet|verbose|no-fail-fast))$/,
    /^--(message-format|color)$/,
  );
  const start = plain.slice(0, subcommandIndex(plain) + 1);
  const own = plain.slice(start.length);
  const harness = withoutFlags(
    forProgram,
    /^(-q|--(quiet|no-?capture|show-output|fail-fast))$/,
    /^--(format|color|logfile)$/,
  );
  const ids = only?.map(({ id }) => id);
  if (given[at] === 'nextest')
    return {
      kind: 'tests',
      args: [...start, ...nextestArguments(own, ids), '--', ...harness],
      follower: follow(),
    };
  const [cargo, selected] = ids ? select(own, harness, ids) : [own, harness];
  return {
    kind: 'tests',
    args: [...start, '--no-fail-fast', '--message-format=json', ...cargo, '--', ...selected],
    follower: follow(),
  };
};
