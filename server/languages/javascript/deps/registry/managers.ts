// Asks pnpm and Yarn for their registries. Bun has no command that says, so its settings are read.
import path from 'node:path';
import type { Project } from '../../../../deps/project/project';
import { entriesAt, nodeAt, stringAt, type DataNode } from '../../../../formats/tree';
import { parseJson } from '../../../../platform/files';
import { pnpmSettingsFolder } from '../../../../platform/paths';
import { runShell } from '../../../../platform/process';
import { findProgram } from '../../../../platform/programs';
import { expand, readNpmrc, registryEntry, type Settings } from './npmrc';

/** Keeps a manager from downloading another release of itself, and from running the project's code. */
const RUN_NOTHING = {
  COREPACK_ENABLE_NETWORK: '0',
  COREPACK_ENABLE_AUTO_PIN: '0',
  YARN_IGNORE_PATH: '1',
  YARN_ENABLE_TELEMETRY: '0',
  npm_config_manage_package_manager_versions: 'false',
  npm_config_ignore_pnpmfile: 'true',
  pnpm_config_pm_on_fail: 'ignore',
  pnpm_config_ignore_pnpmfile: 'true',
};
/** Settings with which a manager loads the project's code before it answers. */
const LOADS_CODE = /^["']?(plugins|configDependencies|yarn-path)\b/m;

export interface Manager {
  name: string;
  isUsed: boolean;
  /** The files that may choose its registries, the weakest first. The user's own are absolute. */
  files: string[];
  /** The default registry that its variables choose. */
  variable?: string;
  /** Returns undefined if the manager is not installed, fails, or would run the project's code. */
  ask(): Promise<Settings | undefined>;
}

/** Runs a command of a package manager, and gives the JSON on each line of its output, or on all of it. */
type Run = (line: string) => Promise<unknown[]>;

async function askPnpm(run: Run, logins: Settings): Promise<Settings | undefined> {
  const [listed] = (await run('pnpm config list --json')) as (Settings | undefined)[];
  // pnpm does not show its tokens.
  const shown = Object.entries(listed ?? {}).filter(([, value]) => value !== '(protected)');
  return listed && { ...logins, ...Object.fromEntries(shown) };
}

async function askClassicYarn(run: Run): Promise<Settings | undefined> {
  const lines = (await run('yarn config list --json --offline')) as (
    { type?: string; data?: Settings } | undefined
  )[];
  const own = lines.find((line) => line?.type === 'inspect')?.data;
  // Yarn shows its default even where npm's settings replace it.
  return (
    own && Object.fromEntries(Object.entries(own).filter(([, value]) => !/\.yarnpkg\./.test(String(value))))
  );
}

async function askYarn(run: Run): Promise<Settings | undefined> {
  type Entry = Partial<Record<string, string>>;
  const lines = (await run('yarn config --json')) as ({ key?: string; effective?: string } | undefined)[];
  const own: Entry = Object.fromEntries(lines.map((line) => [line?.key ?? '', line?.effective]));
  const server = own.npmRegistryServer;
  if (!server) return undefined;
  // The listing hides secrets and the contents of maps.
  const get = async (key: string): Promise<unknown> =>
    own[key] && (await run(`yarn config get ${key} --json --no-redacted`))[0];
  const [scopes, registries, token, pair] = await Promise.all(
    ['npmScopes', 'npmRegistries', 'npmAuthToken', 'npmAuthIdent'].map(get),
  );
  if (!scopes) return undefined;
  const entries = (map: unknown): [string, Entry][] => Object.entries((map ?? {}) as Record<string, Entry>);
  return Object.assign(
    {
      'https-proxy': own.httpsProxy,
      proxy: own.httpProxy,
      ...(own.httpsCaFilePath && { cafile: own.httpsCaFilePath }),
    },
    registryEntry('', server, token as string | undefined, pair as string | undefined),
    ...entries(registries).map(([address, one]) =>
      registryEntry(undefined, address, one.npmAuthToken, one.npmAuthIdent),
    ),
    ...entries(scopes).map(([scope, one]) =>
      registryEntry(scope, one.npmRegistryServer ?? server, one.npmAuthToken, one.npmAuthIdent),
    ),
  ) as Settings;
}

async function readBunSettings(project: Project, files: string[]): Promise<Settings | undefined> {
  const { readToml } = await import('../../../../formats/toml');
  const entry = (scope: string, node: DataNode | undefined): Settings => {
    const [url, token, username, password] = [
      stringAt(node) ?? stringAt(node, 'url'),
      ...['token', 'username', 'password'].map((name) => stringAt(node, name)),
    ].map((value) => value && expand(value.replace(/^\$(\w+)$/, '${$1}'), project.env));
    return url ? registryEntry(scope, url, token, username && `${username}:${password ?? ''}`) : {};
  };
  const documents = files.map((file) => project.parsed(file, readToml));
  if (documents.some((document) => document?.fault)) return undefined;
  const entries = documents.flatMap((document) => [
    entry('', nodeAt(document?.root, 'install', 'registry')),
    ...entriesAt(document?.root, 'install', 'scopes').map(({ key, node }) => entry(key, node)),
  ]);
  const chosen = project.env.BUN_CONFIG_REGISTRY;
  return Object.assign({}, ...entries, chosen && { registry: chosen }) as Settings;
}

/** The files that show which package manager a project uses, or that hold its settings. */
export const MANAGER_FILES = [
  ...['.npmrc', 'package-lock.json', 'pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  ...['yarn.lock', '.yarnrc', '.yarnrc.yml', 'bun.lock', 'bun.lockb', 'bunfig.toml'],
];

/** The package managers other than npm, as they stand for a folder. */
export function managersIn(project: Project, folder: string): Manager[] {
  const { env, home } = project;
  const over = (...names: string[]): string[] => project.inAndAbove(folder, ...names).reverse();
  const holds = (files: string[], pattern: RegExp): boolean =>
    files.some((file) => pattern.test(project.read(file) ?? ''));
  const shows = (manager: string, ...names: string[]): boolean =>
    over(...names).length > 0 ||
    holds(over('package.json'), new RegExp(`"packageManager"\\s*:\\s*"${manager}`));
  const run: Run = async (line) => {
    const refused = holds(over('pnpm-workspace.yaml', '.yarnrc', '.yarnrc.yml'), LOADS_CODE);
    if (refused || !findProgram(line.replace(/ .*/, ''), env)) return [];
    const shell = { cwd: project.absolute(folder), env: { ...env, ...RUN_NOTHING }, deadline: 10_000 };
    const { exitCode, output } = await runShell({ ...shell, script: `${line} 2>/dev/null` });
    const whole = parseJson(output);
    return exitCode !== 0 ? [] : whole === undefined ? output.split('\n').map(parseJson) : [whole];
  };

  const isModernYarn = shows('yarn@(?![01]\\.)', '.yarnrc.yml') || holds(over('yarn.lock'), /^__metadata:/m);
  const pnpmFolder = pnpmSettingsFolder(env, home);
  const bunFiles = [
    ...[home, env.XDG_CONFIG_HOME ?? []].flat().map((one) => path.join(one, '.bunfig.toml')),
    ...over('bunfig.toml'),
  ];
  return [
    {
      name: 'pnpm',
      isUsed: shows('pnpm@', 'pnpm-lock.yaml', 'pnpm-workspace.yaml'),
      files: [
        ...['rc', 'auth.ini', 'config.yaml'].map((name) => path.join(pnpmFolder, name)),
        ...over('pnpm-workspace.yaml'),
      ],
      variable: env.pnpm_config_registry ?? env.PNPM_CONFIG_REGISTRY,
      ask: () => askPnpm(run, readNpmrc(project, path.join(pnpmFolder, 'auth.ini'))),
    },
    {
      name: 'Yarn',
      isUsed: isModernYarn || shows('yarn@', 'yarn.lock', '.yarnrc'),
      files: [path.join(home, '.yarnrc'), path.join(home, '.yarnrc.yml'), ...over('.yarnrc', '.yarnrc.yml')],
      variable: env.YARN_NPM_REGISTRY_SERVER ?? env.YARN_REGISTRY,
      ask: () => (isModernYarn ? askYarn : askClassicYarn)(run),
    },
    {
      name: 'Bun',
      isUsed: shows('bun@', 'bun.lock', 'bun.lockb', 'bunfig.toml'),
      files: bunFiles,
      variable: env.BUN_CONFIG_REGISTRY,
      ask: () => readBunSettings(project, bunFiles),
    },
  ];
}
