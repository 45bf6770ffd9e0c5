import { nodeAt, nodesAt, stringAt } from '../../../formats/tree';
import { readXml } from '../../../formats/xml';
import type { Project } from '../../../deps/project/project';
import { registryUse, type PackageUse } from '../../../deps/reference';
import {
  notAsked,
  type Answer,
  type Ask,
  type PackageFacts,
  type Remote,
} from '../../../deps/registry/question';
import type { Artifact } from '../formats/pom';
import { isOnDisk, isRelease, nameOf, versionsOnDisk, type DeclaredArtifact } from './artifact';
import type { MavenRepository } from './remote';

function folderPath({ group, artifact }: Artifact): string {
  return `${group.replaceAll('.', '/')}/${artifact}`;
}

function readMetadata(body: string): PackageFacts | undefined {
  const metadata = nodeAt(readXml(body).root, 'metadata');
  if (!metadata) return undefined;
  const versions = nodesAt(metadata, 'versioning', 'versions', 'version').map(({ value }) => String(value));
  const latest = stringAt(metadata, 'versioning', 'release');
  // The only date is that of the last change. A mirror may list a single late release of an old artifact.
  const day = /^(\d{4})(\d\d)(\d\d)/.exec(stringAt(metadata, 'versioning', 'lastUpdated') ?? '');
  const isFirst = versions.length === 1 && /^(0\.|1(\.0)*(-|$))/.test(versions[0] ?? '');
  const created = isFirst ? day?.slice(1).join('-') : undefined;
  return { versions, created, ...(latest && { tags: { latest } }) };
}

/** Asks for a release's POM, and keeps what `read` makes of it. */
export function askPom<Facts>(
  ask: Ask,
  remote: Remote,
  wanted: Artifact,
  read: (body: string) => Facts,
): Promise<Answer<Facts>> {
  const path = `${folderPath(wanted)}/${wanted.version}/${wanted.artifact}-${wanted.version}.pom`;
  return ask({
    ...remote,
    path,
    read: (body) => (/<(project|model)[\s>]/.test(body) ? read(body) : undefined),
  });
}

/** Metadata may be missing or behind, so the release's own POM decides. */
async function askRemote(ask: Ask, remote: Remote, wanted: Artifact): Promise<Answer> {
  const listing = await ask({
    ...remote,
    path: `${folderPath(wanted)}/maven-metadata.xml`,
    read: readMetadata,
  });
  const listed = listing.status === 'found' ? listing.facts : { versions: [] };
  const { version } = wanted;
  if (listing.status === 'unknown' || !version || listed.versions.includes(version)) return listing;
  const pom = await askPom(ask, remote, wanted, () => true);
  if (pom.status === 'found')
    return { ...pom, facts: { ...listed, versions: [version, ...listed.versions] } };
  return pom.status === 'absent' ? listing : pom;
}

async function askInTurn(
  ask: Ask,
  repositories: AsyncIterable<MavenRepository>,
  wanted: Artifact,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  const asked = new Set<string>();
  for await (const repository of repositories) {
    if ('status' in repository) answers.push(repository);
    else if (!asked.has(repository.registry)) {
      asked.add(repository.registry);
      const answer = await askRemote(ask, repository, wanted);
      if (answer.status === 'found' && (!wanted.version || answer.facts.versions.includes(wanted.version)))
        return [answer];
      answers.push(answer);
    }
  }
  return answers.length > 0 ? answers : [notAsked('the build names no remote repository for it')];
}

/** `repositories` is only run as far as is needed to find the artifact. */
export function artifactUse(
  project: Project,
  declared: DeclaredArtifact,
  repositories: (ask: Ask) => AsyncIterable<MavenRepository>,
  doubt?: string,
): PackageUse {
  const { start, end } = declared.versionRange ?? declared;
  const release = isRelease(declared.version) && !isOnDisk(project, declared) ? declared.version : undefined;
  const isSnapshot = declared.version?.endsWith('-SNAPSHOT');
  return registryUse(declared, nameOf(declared), 'declaration', {
    present:
      versionsOnDisk(project, declared).length > 0 ? 'Downloaded by Maven or Gradle already.' : undefined,
    doubt: doubt ?? (isSnapshot ? 'A snapshot may be installed by another build.' : undefined),
    version: release && !doubt ? { start, end, text: release, accepts: (one) => one === release } : undefined,
    lookUp: (ask) => askInTurn(ask, repositories(ask), { ...declared, version: release }),
  });
}
