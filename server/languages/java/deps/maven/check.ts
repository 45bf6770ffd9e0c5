import path from 'node:path';
import type { SourceText } from '../../../../deps/ecosystem';
import { nodeAt, stringAt, type DataNode } from '../../../../formats/tree';
import { readXml } from '../../../../formats/xml';
import { folderOf, type Project } from '../../../../deps/project/project';
import { resolved, unreadableManifest, type Reference } from '../../../../deps/reference';
import { notAsked, untrustedRegistry, type Ask } from '../../../../deps/registry/question';
import { isNamed, isRelease, nameOf, type DeclaredArtifact } from '../artifact';
import { isOwnGradleArtifact } from '../gradle/build';
import { artifactUse, askPom } from '../repositories';
import type { Range } from '../../../../formats/positions';
import type { MavenRepository } from '../remote';
import { coordinatesIn, identityOf, withProfiles, type Artifact } from '../../formats/pom';
import { Model, ownArtifacts } from './model';
import { central, mavenSettings, repositoriesIn, throughMirror, type Declared } from './settings';

const NAMING = /^(dependency|plugin|extension|parent|path|annotationProcessorPath)$/;
/** Eclipse keeps its settings under this plugin's name, and Maven never fetches it. */
const ECLIPSE_MARKER = 'org.eclipse.m2e:lifecycle-mapping';
const MAX_REMOTE_PARENTS = 8;
/** A code block may hold several elements side by side. */
const EXCERPT_OPENING = '<excerpt>';

/** The elements that name an artifact. A plugin's configuration is skipped, except for annotation processors. */
function namingElements(
  node: DataNode | undefined,
  isConfiguration = false,
): { key: string; node: DataNode }[] {
  return (node?.entries ?? []).flatMap((entry) => {
    const { key } = entry;
    const inner = namingElements(
      entry.node,
      key === 'configuration' || (isConfiguration && key !== 'annotationProcessorPaths'),
    );
    return !isConfiguration && NAMING.test(key) ? [entry, ...inner] : inner;
  });
}

export function declarationsIn(root: DataNode | undefined, model: Model, shift: number): DeclaredArtifact[] {
  const rangeOf = ({ start, end }: Range): Range => ({ start: start - shift, end: end - shift });
  return namingElements(root).flatMap(({ key, node }) => {
    const [name, version] = [nodeAt(node, 'artifactId'), nodeAt(node, 'version')];
    const typed = coordinatesIn(node);
    const wanted = model.filled({
      ...typed,
      group: typed.group || (key === 'plugin' ? 'org.apache.maven.plugins' : ''),
    });
    if (!name || !isNamed(wanted) || stringAt(node, 'scope') === 'system') return [];
    return [{ ...wanted, ...rangeOf(name), versionRange: version && rangeOf(version) }];
  });
}

/** What a parent that is not on disk passes down. */
function readInheritance(body: string): { repositories: Declared[]; parent?: Artifact } {
  const pom = nodeAt(readXml(body).root, 'project');
  const parent = nodeAt(pom, 'parent');
  return {
    repositories: repositoriesIn(pom ? withProfiles(pom) : [], (url) => url),
    parent: parent && coordinatesIn(parent),
  };
}

/** The repositories that Maven would try, in its order. */
async function* repositoriesFor(
  project: Project,
  model: Model,
  { file, isSnippet }: SourceText,
  ask: Ask,
): AsyncGenerator<MavenRepository, void, void> {
  const settings = mavenSettings(project, folderOf(file));
  const own = model.lineage.filter((one) => !path.isAbsolute(one.file));
  const choosing = own.find(({ pom }) => repositoriesIn(withProfiles(pom), model.fill).length > 0);
  if (choosing && isSnippet) return yield notAsked('the excerpt names a repository of its own');
  if (choosing && !project.trusted) return yield untrustedRegistry(choosing.file);

  const declared = [
    ...settings.repositories,
    ...repositoriesIn(
      model.lineage.flatMap(({ pom }) => withProfiles(pom)),
      model.fill,
    ),
  ];
  const known = declared.map((one) => throughMirror(settings, one));
  if (!declared.some(({ id }) => id === 'central')) known.push(await central(settings));
  yield* known;

  let parent = model.remoteParent;
  for (
    let depth = 0;
    parent && isNamed(parent) && isRelease(parent.version) && depth < MAX_REMOTE_PARENTS;
    depth += 1
  ) {
    const wanted: Artifact = parent;
    parent = undefined;
    for (const remote of known.filter((one) => !('status' in one))) {
      const answer = await askPom(ask, remote, wanted, readInheritance);
      if (answer.status === 'unknown')
        yield notAsked(`its parent ${nameOf(wanted)} may name more repositories, and ${answer.cause}`);
      if (answer.status !== 'found') continue;
      yield* answer.facts.repositories.map((one) => throughMirror(settings, one));
      ({ parent } = answer.facts);
      break;
    }
  }
}

export function checkPom(source: SourceText, project: Project): Reference[] {
  const { file, text, isSnippet } = source;
  if (text.trim() === '') return [];
  const isExcerpt = isSnippet && !/<project[\s>]/.test(text);
  const { root, fault } = readXml(isExcerpt ? `${EXCERPT_OPENING}${text}</excerpt>` : text);
  if (fault) return [unreadableManifest(file, fault)];
  const model = new Model(project, file, root?.entries?.[0]?.node);
  // A parent may lie beside the repository.
  const ancestors = model.lineage
    .slice(1)
    .flatMap((one) => (path.isAbsolute(one.file) ? [] : nameOf(identityOf(one.pom))));
  const ownGroup = isExcerpt ? undefined : model.identity.group;

  return declarationsIn(root, model, isExcerpt ? EXCERPT_OPENING.length : 0).map((declared) => {
    const name = nameOf(declared);
    if (name === ECLIPSE_MARKER) return resolved(declared, name, 'A marker for Eclipse, and no real plugin.');
    if (ancestors.includes(name) || ownArtifacts(project).has(name) || isOwnGradleArtifact(project, declared))
      return resolved(declared, name, "One of the project's own modules.");
    const isKin = declared.group === ownGroup && !isSnippet && !isInheritedGroup(model);
    const doubt = isKin ? "It is in the project's own group, so another build may install it." : undefined;
    return artifactUse(project, declared, (ask) => repositoriesFor(project, model, source, ask), doubt);
  });
}

/** Whether the project only has its group from somebody else's parent, as when it leaves out `<groupId>`. */
function isInheritedGroup({ lineage }: Model): boolean {
  return !lineage.some(({ file, pom }) => !path.isAbsolute(file) && nodeAt(pom, 'groupId'));
}
