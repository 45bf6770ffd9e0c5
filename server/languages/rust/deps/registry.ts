import path from 'node:path';
import { parseJson } from '../../../platform/files';
import { readToml } from '../../../formats/toml';
import { stringAt } from '../../../formats/tree';
import type { Project } from '../../../deps/project/project';
import { defaultRegistry } from '../../../deps/registry/defaults';
import {
  notAsked,
  untrustedRegistry,
  type Answer,
  type Ask,
  type Remote,
} from '../../../deps/registry/question';
import type { YankFacts } from '../../../deps/registry/yanked';
import { cargoHome, configsOver, settingOf, type CargoSetting, type ConfigFile } from './manifest/config';

const PUBLIC = 'crates-io';
const MAX_REPLACEMENTS = 8;

/** The folder of an index's file for a name. */
function shardOf(name: string): string {
  return ['1', '2', `3/${name[0]}`][name.length - 1] ?? `${name.slice(0, 2)}/${name.slice(2, 4)}`;
}

interface IndexedRelease {
  vers?: unknown;
  yanked?: boolean;
  pubtime?: string;
  features?: object;
  features2?: object;
  deps?: { name: string; optional?: boolean }[];
}

/** An optional dependency is a feature too. */
function featureSpans(releases: (IndexedRelease | undefined)[]): YankFacts['features'] {
  if (!releases.every((release) => release?.features)) return undefined;
  const spans = new Map<string, [number, number]>();
  releases.forEach((release, at) => {
    const optional = (release?.deps ?? []).filter((one) => one.optional).map(({ name }) => name);
    for (const name of [...Object.keys({ ...release?.features, ...release?.features2 }), ...optional])
      spans.set(name, [spans.get(name)?.[0] ?? at, at]);
  });
  return Object.fromEntries(spans);
}

/** A sparse index has a line of JSON for each release, in the order of publication. */
function readIndexFile(body: string): YankFacts | undefined {
  const releases = body
    .trim()
    .split('\n')
    .map((line) => parseJson(line) as IndexedRelease | undefined);
  if (!releases.every((release) => typeof release?.vers === 'string')) return undefined;
  return {
    versions: releases.map((release) => String(release?.vers)),
    yanked: releases.flatMap((release) => (release?.yanked ? [String(release.vers)] : [])),
    created: releases[0]?.pubtime,
    features: featureSpans(releases),
  };
}

function tokenOf(project: Project, configs: ConfigFile[], registry: string): string | undefined {
  const stored = ['credentials.toml', 'credentials'].map(
    (name) => project.parsed(path.join(cargoHome(project), name), readToml)?.root,
  );
  return (
    settingOf(project, configs, 'registries', registry, 'token')?.value ??
    stored.map((root) => stringAt(root, 'registries', registry, 'token')).find(Boolean)
  );
}

/** Follows source replacement to an index. A vendor folder is filled from the registry behind it, so it is passed by. */
async function targetOf(
  project: Project,
  configs: ConfigFile[],
  registry: string,
): Promise<Remote | Answer<never>> {
  const broken = configs.find(({ fault }) => fault);
  if (broken)
    return notAsked(
      `${broken.file ?? "Cargo's configuration"} can't be read, and it may choose the registry`,
    );
  const setting = (...keys: string[]): CargoSetting | undefined => settingOf(project, configs, ...keys);
  const steps: CargoSetting[] = [];
  let name = registry;
  for (
    let next;
    steps.length < MAX_REPLACEMENTS && (next = setting('source', name, 'replace-with'));
    name = next.value
  )
    steps.push(next);
  if (setting('source', name, 'directory') && steps[0])
    return targetOf(
      project,
      configs.filter((config) => config !== steps[0]?.from),
      registry,
    );

  const index = setting('source', name, 'registry') ?? setting('registries', name, 'index');
  const [proxy, certificates] = [setting('http', 'proxy'), setting('http', 'cainfo')];
  const chooser = [...steps, index, proxy, certificates].find((one) => one?.from?.file !== undefined)?.from
    ?.file;
  if (chooser !== undefined && !project.trusted) return untrustedRegistry(chooser);
  const fetchOptions = {
    ...(proxy?.value && { proxy: proxy.value }),
    ...(certificates && { ca: project.read(certificates.value) }),
  };
  if (name === PUBLIC && !index)
    return {
      registry: await defaultRegistry('cargo').then((site) => `https://index.${new URL(site).host}/`),
      fetchOptions,
    };
  if (!index) return notAsked(`Cargo's configuration gives no index for the registry "${name}"`);
  if (!index.value.startsWith('sparse+'))
    return notAsked(`the registry "${name}" has a git index, and only sparse ones are read`);
  const token = tokenOf(project, configs, name);
  return {
    registry: index.value.slice('sparse+'.length),
    headers: token ? { authorization: token } : {},
    fetchOptions,
  };
}

/** Asks the registry that Cargo would for each spelling of a name in turn, until one is not absent. */
export async function askRegistry(
  project: Project,
  folder: string,
  { spellings, registry = PUBLIC }: { spellings: string[]; registry?: string },
  ask: Ask,
): Promise<Answer<YankFacts>> {
  const target = await targetOf(project, configsOver(project, folder), registry);
  if ('status' in target) return target;
  let answer: Answer<YankFacts> = notAsked('it has no name');
  for (const name of spellings.map((spelling) => spelling.toLowerCase())) {
    answer = await ask({ ...target, path: `${shardOf(name)}/${name}`, read: readIndexFile });
    if (answer.status !== 'absent') break;
  }
  return answer;
}
