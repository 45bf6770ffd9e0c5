import semver from 'semver';
import type { Project } from '../../../deps/project/project';
import { registryUse, resolved, type PackageUse, type Resolved } from '../../../deps/reference';
import { defaultRegistry } from '../../../deps/registry/defaults';
import { netrcLogin } from '../../../deps/registry/netrc';
import {
  notAsked,
  type Answer,
  type Ask,
  type PackageFacts,
  type Remote,
} from '../../../deps/registry/question';
import type { Range, TextRange } from '../../../formats/positions';
import { escaped, isRelease } from './paths';
import { matchesPrefix, proxyList, setting } from './settings';
import type { GoFileContext } from './build';
import { presenceOf } from './installed';

interface WantedModule extends Range, Pick<PackageUse, 'name' | 'role' | 'doubt' | 'whenAbsent'> {
  /** The modules that would do, the likeliest first. By default, the one of that name. */
  candidates?: string[];
  /** The version to judge. */
  version?: TextRange;
  /** A version that is judged elsewhere, and here only helps to find a module without tags. */
  pinned?: string;
}

function readList(body: string): PackageFacts | undefined {
  const versions = body.match(/^\S+/gm) ?? [];
  if (!versions.every((version) => semver.valid(version))) return undefined;
  const latest = semver.maxSatisfying(
    versions.filter((version) => !version.includes('+')),
    '*',
  );
  return { versions: semver.sort(versions), ...(latest && { tags: { latest } }) };
}

function readInfo(body: string): PackageFacts | undefined {
  const { Version, Time } = JSON.parse(body) as { Version?: unknown; Time?: unknown };
  if (typeof Version !== 'string') return undefined;
  return { versions: [Version], ...(typeof Time === 'string' && { created: Time }) };
}

const isSameVersion = (listed: string, wanted: string): boolean =>
  [wanted, `${wanted}+incompatible`].includes(listed);
const hasVersion = ({ versions }: PackageFacts, wanted: string): boolean =>
  versions.some((one) => isSameVersion(one, wanted));

/** A proxy lists only tags, and not always all of them, so a version that the list lacks is asked for by name. */
async function askProxy(ask: Ask, proxy: Remote, module: string, version?: string): Promise<Answer> {
  const info = (query: string): Promise<Answer> =>
    ask({ ...proxy, path: escaped(`${module}/${query}`), read: readInfo });
  const list = await ask({ ...proxy, path: escaped(`${module}/@v/list`), read: readList });
  if (list.status === 'unknown') return list;
  const listed = list.status === 'found' ? list.facts : { versions: [] };

  if (version && !hasVersion(listed, version) && (isRelease(version) || listed.versions.length === 0)) {
    const exact = await info(`@v/${version}.info`);
    if (exact.status === 'found')
      return { ...exact, facts: { ...listed, versions: [version, ...listed.versions] } };
    if (exact.status === 'unknown') return exact;
  }
  const [oldest] = listed.versions;
  if (!oldest) {
    const latest = await info('@latest');
    // The time of the last commit says nothing about the module's age.
    return latest.status === 'found' ? { ...latest, facts: { versions: latest.facts.versions } } : latest;
  }
  // Nor does the first release of a later major version.
  const first = semver.major(oldest) < 2 ? await info(`@v/${oldest}.info`) : undefined;
  const created = first?.status === 'found' ? first.facts.created : undefined;
  return { ...list, status: 'found', facts: { ...listed, created } };
}

/** Go sends the login that .netrc has for a proxy's host, unless GOAUTH says otherwise. */
function remoteOf(project: Project, address: string): Remote {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const isUsed = url && !url.username && /^$|\bnetrc\b/.test(setting(project, 'GOAUTH'));
  const login = isUsed && (netrcLogin(project, url.host) ?? netrcLogin(project, url.hostname));
  // Keep a password off a plain connection that leaves the machine.
  const isSafe = url?.protocol === 'https:' || /^(localhost|127\.[\d.]+|\[::1\])$/.test(url?.hostname ?? '');
  return { registry: address, login: (isSafe && login) || undefined };
}

/** The proxies of GOPROXY in order. One that a `|` follows is passed over when it fails. */
async function proxiesFor(project: Project, name: string): Promise<{ address: string; mayFail: boolean }[]> {
  const all = [...(await proxyList(project)).matchAll(/([^\s,|]+)\s*(\|?)/g)];
  const end = all.findIndex(([, entry]) => entry === 'direct' || entry === 'off');
  const proxies = all.slice(0, end < 0 ? undefined : end).map(([, entry = '', pipe]) => ({
    address: entry.includes(':/') ? entry : `https://${entry}`,
    mayFail: pipe === '|',
  }));
  if (!matchesPrefix(setting(project, 'GOPRIVATE'), name)) return proxies;
  const { host } = new URL(await defaultRegistry('golang', true));
  return proxies.filter(({ address }) => !address.includes(host));
}

async function lookUp(project: Project, wanted: WantedModule, ask: Ask): Promise<Answer[]> {
  const { name, candidates = [name] } = wanted;
  const version = /^v\d[\w.+-]*$/.exec(wanted.version?.text ?? wanted.pinned ?? '')?.[0];
  const answers: Answer[] = [];
  for (const { address, mayFail } of await proxiesFor(project, name)) {
    const own: Answer[] = [];
    for (const module of candidates) {
      const answer = await askProxy(ask, remoteOf(project, address), module, version);
      if (answer.status === 'found' && (!version || !isRelease(version) || hasVersion(answer.facts, version)))
        return [answer];
      own.push(answer);
    }
    const open = own.filter(({ status }) => status !== 'absent');
    answers.push(...(open.length > 0 ? open : own.slice(0, 1)));
    if (!mayFail && own.some(({ status }) => status === 'unknown')) break;
  }
  return answers.length > 0 ? answers : [notAsked('GOPROXY names no proxy to ask about it')];
}

export function moduleUse(site: GoFileContext, wanted: WantedModule): PackageUse | Resolved {
  const { project, build } = site;
  const { name, role, version, whenAbsent, candidates = [name] } = wanted;
  if (matchesPrefix(setting(project, 'GONOPROXY') || setting(project, 'GOPRIVATE'), name))
    return resolved(wanted, name, 'Private by GOPRIVATE or GONOPROXY, so no proxy is asked.');
  const privacy = ['GOPRIVATE', 'GONOSUMDB', 'GOINSECURE'].find((variable) =>
    matchesPrefix(setting(project, variable), name),
  );
  const locate = (release?: string): string | undefined =>
    candidates.map((module) => presenceOf(site, module, release)).find(Boolean);
  const isVendored =
    role === 'declaration' && build.vendorFolders.some((vendor) => project.isFolder(`${vendor}/${name}`));
  const isHeld = version !== undefined && locate(version.text) !== undefined;
  return registryUse(wanted, name, role, {
    present: locate() ?? (isVendored ? 'Vendored.' : undefined),
    // Go marks a module that only other modules require, and records its checksum.
    isRequired: () =>
      isHeld && (project.read(build.manifest ?? '') ?? '').includes(`${name} ${version.text} // indirect`),
    manifest: build.manifest,
    whenAbsent,
    doubt: privacy ? `It matches ${privacy}, so it may be private.` : wanted.doubt,
    version:
      version && !isHeld && isRelease(version.text)
        ? { ...version, accepts: (one) => isSameVersion(one, version.text) }
        : undefined,
    lookUp: (ask) => lookUp(project, isHeld ? { ...wanted, version: undefined } : wanted, ask),
  });
}
