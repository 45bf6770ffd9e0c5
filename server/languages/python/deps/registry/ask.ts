import path from 'node:path';
import { folderOf, type Project } from '../../../../deps/project/project';
import { isMet, type PackageUse } from '../../../../deps/reference';
import { defaultRegistry } from '../../../../deps/registry/defaults';
import { netrcLogin } from '../../../../deps/registry/netrc';
import { notAsked, untrustedRegistry, type Answer, type Ask } from '../../../../deps/registry/question';
import { withYanks } from '../../../../deps/registry/yanked';
import { modulesOf } from '../well-known';
import { configuredIndexes, type Installation } from './indexes';
import { pipSettings, type ChosenIndex } from './settings';
import { ACCEPT, readProjectPage, versionOfFile } from './simple-api';

interface WantedDistribution {
  /** Normalised. */
  name: string;
  index?: string;
  version?: PackageUse['version'];
}

const withoutCredentials = (address: string): string =>
  address.replace(/\/\/[^/]*@/, '//').replace(/\/+$/, '');

/** From uv's and Poetry's variables for a named index, else from .netrc. */
function loginFor(project: Project, { name = '' }: ChosenIndex, { hostname }: URL): string | undefined {
  const { env } = project;
  for (const prefix of ['UV_INDEX', 'POETRY_HTTP_BASIC'].map(
    (tool) => `${tool}_${name.toUpperCase().replace(/\W/g, '_')}`,
  )) {
    const [user, password] = [env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]];
    if (user ?? password) return `${user ?? ''}:${password ?? ''}`;
  }
  return netrcLogin(project, hostname);
}

function connectionOptions(project: Project): Record<string, unknown> {
  const setting = (option: string): string | undefined => {
    const { value, file } = pipSettings(project, '').get(option) ?? {};
    return file === undefined || project.trusted ? value : undefined;
  };
  const [proxy, certificate] = [setting('proxy'), setting('cert') ?? project.env.REQUESTS_CA_BUNDLE];
  return { ...(proxy && { proxy }), ...(certificate && { ca: project.read(certificate) }) };
}

function searchLinks(project: Project, { address, file = '' }: ChosenIndex, name: string): Answer[] {
  const typed = address.replace(/^file:(\/\/)?/, '');
  const folder = [path.posix.join(folderOf(file), typed), typed].find(
    (one) => typed && project.isFolder(one),
  );
  if (folder === undefined)
    return [notAsked('it may be among the files of a find-links location, which is not searched')];
  const versions = project.list(folder).flatMap((filename) => versionOfFile(filename, name) ?? []);
  return versions.length > 0
    ? [{ status: 'found', facts: { versions }, registry: typed, at: Date.now() }]
    : [];
}

async function askIndex(
  project: Project,
  index: ChosenIndex,
  { name, version }: WantedDistribution,
  ask: Ask,
): Promise<Answer[]> {
  if (index.closed) return [notAsked(index.closed)];
  if (index.file !== undefined && !project.trusted) return [untrustedRegistry(index.file)];
  if (index.role === 'links') return searchLinks(project, index, name);
  if (index.address === '') return [notAsked('the settings turn the package index off')];
  const address = index.address.replace(
    /\$\{(\w+)\}/g,
    (typed, variable: string) => project.env[variable] ?? typed,
  );
  const unset = /\$\{?(\w+)/.exec(address.includes('${') ? address : withoutCredentials(address))?.[1];
  if (unset) return [notAsked(`its index needs the variable ${unset}, which is not set`)];
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const login = url && !url.password ? loginFor(project, index, url) : undefined;
  const answer = await ask({
    registry: address,
    path: `${encodeURIComponent(name)}/`,
    headers: { accept: ACCEPT },
    login,
    fetchOptions: connectionOptions(project),
    read: (body) => readProjectPage(body, name),
  });
  return [withYanks(answer, version)];
}

/** The indexes that may hold a name, in the order of asking: the default one last. */
async function searchOrder(
  project: Project,
  installation: Installation,
  pinned?: string,
): Promise<ChosenIndex[]> {
  const all = configuredIndexes(project, installation);
  const open: ChosenIndex = { address: await defaultRegistry('pypi'), role: 'default' };
  const isOpen = ({ address }: ChosenIndex): boolean =>
    withoutCredentials(address) === withoutCredentials(open.address);
  // Naming the public index outright is no reason to go around the machine's mirror of it.
  const own = all.filter((index) => !(isOpen(index) && (index.file !== undefined || index.closed)));
  const usual = own.find(({ role }) => role === 'default') ?? open;
  if (pinned) {
    const named = all.find(({ name }) => name?.toLowerCase() === pinned.toLowerCase());
    if (named ? isOpen(named) : /^pypi$/i.test(pinned))
      return [own.find(({ role, file }) => role === 'default' && !file) ?? open];
    return [
      named ?? { ...open, closed: `it comes from the index "${pinned}", which no setting here defines` },
    ];
  }
  const others = own.filter(({ role }) => role === 'extra' || role === 'links');
  const alsoOpen = all.some((index) => index.role === 'extra' && isOpen(index)) && usual.file !== undefined;
  // A command may name an index that the settings name too, and then it can be asked.
  const askable = (index: ChosenIndex): ChosenIndex =>
    own.find(
      (other) => !other.closed && withoutCredentials(other.address) === withoutCredentials(index.address),
    ) ?? index;
  const order = [...others, usual].map((index) => (index.closed ? askable(index) : index));
  if (alsoOpen)
    order.push(own.find(({ role, file, closed }) => role === 'default' && !file && !closed) ?? open);
  return [...new Set(order)];
}

/** Stops at the first index that has the name, or that might, so that a private name never reaches the public one. */
export async function askIndexes(
  project: Project,
  installation: Installation,
  wanted: WantedDistribution,
  ask: Ask,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const index of await searchOrder(project, installation, wanted.index)) {
    answers.push(...(await askIndex(project, index, wanted, ask)));
    const last = answers.at(-1);
    if (last?.status === 'found' && (!wanted.version || isMet(wanted.version, last.facts))) break;
    if (last && last.status !== 'absent' && !modulesOf(wanted.name)) break;
  }
  return answers;
}
