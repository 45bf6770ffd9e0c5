import type { Project } from '../../../../deps/project/project';
import { notAsked, type Answer, type Ask, type PackageFacts } from '../../../../deps/registry/question';
import { binariesOf } from '../../formats/package-json';
import { registryFor } from './settings';

interface NpmFacts extends PackageFacts {
  /** The programs that any release installs. */
  binaries: string[];
}

interface Packument {
  name?: unknown;
  versions?: Record<string, { bin?: unknown } | null>;
  'dist-tags'?: Record<string, string>;
  time?: { created?: string; unpublished?: { time?: string } };
}

/** The short form lacks the date of first publication, which says nothing new about a popular package. */
const SHORT_FORM = 'application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*';

function removalOf({ time, 'dist-tags': tags }: Packument, versions: string[]): string | undefined {
  if (
    /^0\.0\.\d-security(\.\d+)?$/.test(tags?.latest ?? '') &&
    versions.every((one) => one.includes('-security'))
  )
    return "is only a placeholder of npm's security team, which usually means that malware had the name";
  if (versions.length > 0) return undefined;
  const day = time?.unpublished?.time?.slice(0, 10);
  return day ? `was unpublished on ${day}` : 'has no releases';
}

function readPackument(body: string): NpmFacts | undefined {
  const packument = JSON.parse(body) as Packument;
  const { name, versions: releases, time } = packument;
  if (typeof name !== 'string' || !(releases ?? time)) return undefined;
  const versions = Object.keys(releases ?? {});
  return {
    versions,
    tags: packument['dist-tags'],
    created: time?.created,
    removed: removalOf(packument, versions),
    binaries: [
      ...new Set(Object.values(releases ?? {}).flatMap((release) => binariesOf(name, release?.bin))),
    ],
  };
}

/** Asks the registry that a package manager run in `folder` would ask. */
export async function askRegistry(
  project: Project,
  folder: string,
  name: string,
  ask: Ask,
): Promise<Answer<NpmFacts>> {
  const choice = await registryFor(project, folder, name);
  if ('status' in choice) return choice;
  const headers = {
    accept: (await import('../popular')).POPULAR.includes(name) ? SHORT_FORM : 'application/json',
  };
  const answer = await ask({ ...choice, path: name.replace('/', '%2f'), headers, read: readPackument });
  // Without credentials a private package looks the same as a missing one.
  const isHidden = answer.status === 'absent' && choice.unsetVariable && name.startsWith('@');
  return isHidden
    ? notAsked(`it may be private, and ${choice.unsetVariable}, which holds the registry's token, is not set`)
    : answer;
}
