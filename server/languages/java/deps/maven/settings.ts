import path from 'node:path';
import { nodeAt, nodesAt, stringAt, type DataNode } from '../../../../formats/tree';
import { readXml } from '../../../../formats/xml';
import { cached, folderOf, installationOf, type Project } from '../../../../deps/project/project';
import { defaultRegistry } from '../../../../deps/registry/defaults';
import { notAsked, untrustedRegistry, type Answer } from '../../../../deps/registry/question';
import { proxyFor, proxyOfProperties, type MavenRepository } from '../remote';

/** A `<repository>` or a `<mirror>`. */
export interface Declared {
  id: string;
  url: string;
}

interface MavenSettings {
  localRepository: string;
  mirrors: (Declared & { mirrorOf: string; isBlocked: boolean })[];
  /** Those of the profiles that may be active. */
  repositories: Declared[];
  /** `user:password` by repository or mirror. */
  servers: Map<string, string>;
  proxyFor: (url: string) => string | undefined;
  /** Why no repository may be asked, if so. */
  obstacle?: Answer<never>;
}

export function repositoriesIn(owners: DataNode[], fill: (text: string) => string): Declared[] {
  return owners
    .flatMap((owner) => [
      ...nodesAt(owner, 'repositories', 'repository'),
      ...nodesAt(owner, 'pluginRepositories', 'pluginRepository'),
    ])
    .map((node) => ({ id: stringAt(node, 'id') ?? '', url: fill(stringAt(node, 'url') ?? '') }));
}

/** The settings files, the one that prevails first, and the options that Maven is always given. */
function sources(project: Project, folder: string): { files: string[]; own: string[]; options: string } {
  const place = path.posix.join(folder, '_');
  const [config] = project.above(place, '.mvn/maven.config');
  const configured = (config && project.read(config)) ?? '';
  const named = (options: string): string | undefined =>
    /(?:^|\s)(?:-s|--settings)[\s=]*["']?([^\s"']+)/.exec(options)?.[1];
  const chosen = named(configured)?.replace(/^\$\{[\w.]+Directory\}\//, '');
  const own = [
    ...(chosen
      ? [path.isAbsolute(chosen) ? chosen : path.posix.join(folderOf(folderOf(config ?? '')), chosen)]
      : []),
    ...project.above(place, '.mvn/settings.xml').slice(0, 1),
  ];
  const { MAVEN_ARGS = '', MAVEN_OPTS = '', MAVEN_HOME, M2_HOME } = project.env;
  const user = named(MAVEN_ARGS) ?? path.join(project.home, '.m2', 'settings.xml');
  const maven = MAVEN_HOME || M2_HOME || installationOf(project, 'mvn');
  const files = [
    ...(project.trusted ? own : []),
    user,
    ...(maven ? [path.join(maven, 'conf', 'settings.xml')] : []),
  ];
  return { files, own, options: `${project.trusted ? configured : ''} ${MAVEN_ARGS} ${MAVEN_OPTS}` };
}

function serversIn(nodes: DataNode[], fill: (text: string) => string): Map<string, string> {
  const servers = new Map<string, string>();
  for (const server of nodes.toReversed()) {
    const pair = ['username', 'password'].map((key) => fill(stringAt(server, key) ?? '')).join(':');
    // Braces mean an encrypted password, or a variable that is not set.
    if (pair !== ':' && !/\{.*\}/.test(pair)) servers.set(stringAt(server, 'id') ?? '', pair);
  }
  return servers;
}

/** The settings that apply to a build in `folder`. */
export const mavenSettings = cached((project, folder: string): MavenSettings => {
  const { files, own, options } = sources(project, folder);
  const documents = files.map((file) => project.parsed(file, readXml));
  const all = (...keys: string[]): DataNode[] =>
    documents.flatMap((document) => nodesAt(document?.root, 'settings', ...keys));
  const fill = (text: string): string =>
    text
      .replaceAll('${user.home}', project.home)
      .replace(/\$\{env\.(\w+)\}/g, (hole, name: string) => project.env[name] ?? hole);
  const active = all('activeProfiles', 'activeProfile').map(({ value }) => value);
  const profiles = all('profiles', 'profile').filter(
    (one) => nodeAt(one, 'activation') ?? active.includes(stringAt(one, 'id')),
  );
  const property = (name: string): string | undefined =>
    new RegExp(`-D${name}=["']?([^\\s"']+)`).exec(options)?.[1];
  const local = property('maven.repo.local') ?? stringAt(all('localRepository')[0]);
  const proxies = all('proxies', 'proxy')
    .filter((one) => stringAt(one, 'active') !== 'false')
    .map((one) => (key: string) => fill(stringAt(one, key) ?? '') || undefined);
  const broken = files.find((_, at) => documents[at]?.fault);
  const distrusted = project.trusted ? undefined : own[0];
  return {
    localRepository: local ? fill(local) : path.join(project.home, '.m2', 'repository'),
    mirrors: all('mirrors', 'mirror').map((node) => ({
      id: stringAt(node, 'id') ?? '',
      url: fill(stringAt(node, 'url') ?? ''),
      mirrorOf: stringAt(node, 'mirrorOf') ?? '',
      isBlocked: stringAt(node, 'blocked') === 'true',
    })),
    repositories: repositoriesIn(profiles, fill),
    servers: serversIn(all('servers', 'server'), fill),
    proxyFor: (url) => proxyFor(url, [...proxies, proxyOfProperties(url, property)]),
    obstacle: distrusted
      ? untrustedRegistry(distrusted)
      : broken
        ? notAsked(`Maven's ${path.basename(broken)} is not well-formed XML`)
        : undefined,
  };
});

function isMirrored(mirrorOf: string, { id, url }: Declared): boolean {
  const patterns = mirrorOf.split(',').map((pattern) => pattern.trim());
  const isExternal = !/^file:|^\w+:\/\/(localhost|127\.0\.0\.1)[:/]/.test(url);
  const names = [
    id,
    '*',
    ...(isExternal ? ['external:*'] : []),
    ...(isExternal && url.startsWith('http:') ? ['external:http:*'] : []),
  ];
  return !patterns.includes(`!${id}`) && names.some((name) => patterns.includes(name));
}

/** Where Maven goes for a repository: to its mirror, if it has one. */
export function throughMirror(
  { mirrors, servers, obstacle, proxyFor }: MavenSettings,
  declared: Declared,
): MavenRepository {
  if (obstacle) return obstacle;
  const mirror =
    mirrors.find(({ mirrorOf }) => mirrorOf === declared.id) ??
    mirrors.find(({ mirrorOf }) => isMirrored(mirrorOf, declared));
  if (mirror?.isBlocked) return notAsked(`Maven's settings block the repository "${declared.id}"`);
  const { id, url } = mirror ?? declared;
  if (!/^https?:/.test(url) || url.includes('${'))
    return notAsked(`the repository "${id}" has no plain HTTP address`);
  return { registry: url, login: servers.get(id), fetchOptions: { proxy: proxyFor(url) } };
}

export async function central(settings: MavenSettings): Promise<MavenRepository> {
  return throughMirror(settings, { id: 'central', url: await defaultRegistry('maven', true) });
}
