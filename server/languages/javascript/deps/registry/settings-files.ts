import path from 'node:path';
import { parse as parseIni } from 'ini';
import { entriesAt, nodeAt, stringAt, type DataNode } from '../../../../formats/tree';
import type { Project } from '../../../../deps/project/project';
import { yamlAt } from '../manifest/workspace-settings';
import type { Settings } from './npm-config';

/** The files in which package managers choose a registry, the weakest first. */
export const SETTINGS_FILES = [
  '.yarnrc',
  '.npmrc',
  'pnpm-workspace.yaml',
  'bunfig.toml',
  '.bunfig.toml',
  '.yarnrc.yml',
];

/** The start of the keys under which npm keeps a registry's credentials. */
export function credentialsKey(address: string): string {
  return address.replace(/^(https?:)?\/\/([^/@]*@)?/, '//').replace(/\/*$/, '/');
}

/** Fills in `${NAME}`, with the fallbacks that npm and Yarn allow. An unset variable stays as it is. */
function expand(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(
    /\$\{(\w+)(\?|:?-[^}]*)?\}/g,
    (hole, name: string, fallback?: string) => env[name] || (fallback?.replace(/^(\?|:?-)/, '') ?? hole),
  );
}

function withCredentials(key: string, address: string | undefined, token?: string, pair?: string): Settings {
  if (address === undefined) return {};
  const basic = pair?.includes(':') && !pair.includes('${') ? Buffer.from(pair).toString('base64') : pair;
  return {
    ...(key && { [key]: address }),
    ...(token && { [`${credentialsKey(address)}:_authToken`]: token }),
    ...(basic && { [`${credentialsKey(address)}:_auth`]: basic }),
  };
}

const scopeKey = (scope: string): string => `@${scope.replace(/^@/, '')}:registry`;

function fromYarn(root: DataNode | undefined, fill: (text: string) => string, inherited: string): Settings {
  const text = (node: DataNode | undefined, key: string): string | undefined => {
    const value = stringAt(node, key);
    return value && fill(value);
  };
  const server = text(root, 'npmRegistryServer');
  const entry = (
    key: string,
    node: DataNode | undefined,
    address = text(node, 'npmRegistryServer'),
  ): Settings =>
    withCredentials(
      address ? key : '',
      address ?? server ?? inherited,
      text(node, 'npmAuthToken'),
      text(node, 'npmAuthIdent'),
    );
  const connection = {
    'https-proxy': text(root, 'httpsProxy'),
    proxy: text(root, 'httpProxy'),
    cafile: text(root, 'httpsCaFilePath'),
  };
  return Object.assign(
    Object.fromEntries(Object.entries(connection).filter(([, value]) => value)),
    entry('registry', root),
    ...entriesAt(root, 'npmRegistries').map(({ key, node }) => entry('', node, key)),
    ...entriesAt(root, 'npmScopes').map(({ key, node }) => entry(scopeKey(key), node)),
  ) as Settings;
}

function fromBun(root: DataNode | undefined, fill: (text: string) => string): Settings {
  const entry = (key: string, node: DataNode | undefined): Settings => {
    const [url, token, username, password] = [
      stringAt(node) ?? stringAt(node, 'url'),
      ...['token', 'username', 'password'].map((name) => stringAt(node, name)),
    ].map((value) => value && fill(value.replace(/^\$(\w+)$/, '${$1}')));
    return withCredentials(key, url, token, username && `${username}:${password ?? ''}`);
  };
  const scopes = entriesAt(root, 'install', 'scopes').map(({ key, node }) => entry(scopeKey(key), node));
  return Object.assign(entry('registry', nodeAt(root, 'install', 'registry')), ...scopes) as Settings;
}

function fromPnpm(root: DataNode | undefined, fill: (text: string) => string): Settings {
  const chosen = [
    ...entriesAt(root).filter(({ key }) => key === 'registry'),
    ...entriesAt(root, 'registries'),
  ];
  return Object.fromEntries(
    chosen.map(({ key, node }) => [
      key.startsWith('@') ? scopeKey(key) : 'registry',
      fill(stringAt(node) ?? ''),
    ]),
  );
}

function fromLines(pairs: [string, unknown][], fill: (text: string) => string): Settings {
  return Object.fromEntries(
    pairs.map(([key, value]) => [fill(key), typeof value === 'string' ? fill(value) : value]),
  );
}

/** One file's settings in npm's terms, or nothing if it doesn't parse. `inherited` is the registry without it. */
export async function readSettingsFile(
  project: Project,
  file: string,
  inherited: string,
): Promise<Settings | undefined> {
  const text = project.read(file) ?? '';
  const fill = (value: string): string => expand(value, project.env);
  const name = path.basename(file);
  if (['.npmrc', 'rc', 'auth.ini'].includes(name)) return fromLines(Object.entries(parseIni(text)), fill);
  if (name === '.yarnrc') {
    const lines = text.matchAll(/^["']?((?:@[^\s:]+:)?registry)["']?:?[ \t]+["']?([^\s"']+)/gm);
    return fromLines(
      Array.from(lines, ([, key = '', value]) => [key, value]),
      fill,
    );
  }
  const document = name.endsWith('.toml')
    ? (await import('../../../../formats/toml')).readToml(text)
    : await yamlAt(project, file);
  if (document?.fault) return undefined;
  if (name === '.yarnrc.yml') return fromYarn(document?.root, fill, inherited);
  return (name.endsWith('.toml') ? fromBun : fromPnpm)(document?.root, fill);
}
