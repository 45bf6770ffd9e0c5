import path from 'node:path';
import { entriesAt, nodeAt, stringAt, type DataNode } from '../../../../formats/tree';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { filesOnDisk, nameOf } from '../artifact';
import { coordinatesIn, identityOf, readPom, type Artifact } from '../../formats/pom';

const MAX_DEPTH = 16;

function pomIn(project: Project, file: string): DataNode | undefined {
  return project.parsed(file, readPom);
}

/** The repository's POMs, by `group:artifact` as typed. */
const pomsByName = cached(
  (project): Map<string, string> =>
    new Map(project.filesNamed('pom.xml').map((file) => [nameOf(identityOf(pomIn(project, file))), file])),
);

function locate(project: Project, wanted: Artifact): string | undefined {
  return pomsByName(project).get(nameOf(wanted)) ?? filesOnDisk(project, wanted, '.pom')[0];
}

function parentFile(project: Project, file: string, parent: DataNode): string | undefined {
  const wanted = coordinatesIn(parent);
  const relative = path.posix.join(
    folderOf(file),
    (stringAt(parent, 'relativePath') ?? '..').replaceAll('\\', '/'),
  );
  const beside = relative.endsWith('.xml') ? relative : path.posix.join(relative, 'pom.xml');
  const neighbour = path.isAbsolute(file) || beside === file ? undefined : pomIn(project, beside);
  // Maven 4 lets a parent go by its path alone.
  return neighbour && (!wanted.artifact || identityOf(neighbour).artifact === wanted.artifact)
    ? beside
    : locate(project, wanted);
}

/** A POM with what it inherits from the parents that are on disk. */
export class Model {
  /** The POM itself, then its parents. */
  readonly lineage: { file: string; pom: DataNode }[] = [];
  /** The first parent that is not on disk. */
  readonly remoteParent?: Artifact;
  private readonly properties = new Map<string, string>();

  constructor(project: Project, file: string, pom: DataNode | undefined) {
    let next = pom && { file, pom };
    while (next && this.lineage.length < MAX_DEPTH) {
      this.lineage.push(next);
      const parent = nodeAt(next.pom, 'parent');
      const found: string | undefined = parent && parentFile(project, next.file, parent);
      const parentPom: DataNode | undefined = found === undefined ? undefined : pomIn(project, found);
      if (parent && !parentPom) this.remoteParent = coordinatesIn(parent);
      next = parentPom && { file: found ?? '', pom: parentPom };
    }
    for (const ancestor of this.lineage.toReversed()) {
      for (const { key, node } of entriesAt(ancestor.pom, 'properties'))
        this.properties.set(key, String(node.value ?? ''));
    }
    for (const [owner, { group, artifact, version }] of [
      ['', identityOf(pom)],
      ['parent.', coordinatesIn(nodeAt(pom, 'parent'))],
    ] as const) {
      for (const [key, value] of Object.entries({ groupId: group, artifactId: artifact, version }))
        for (const prefix of value ? ['project.', 'pom.', ''] : [])
          this.properties.set(prefix + owner + key, value ?? '');
    }
  }

  get identity(): Artifact {
    return this.filled(identityOf(this.lineage[0]?.pom));
  }

  /** Puts in the properties that are known, and leaves the others as typed. */
  readonly fill = (text: string): string => {
    let filled = text;
    // The limits stop properties that refer to each other.
    for (let round = 0; round < MAX_DEPTH && filled.includes('${') && filled.length < 1000; round += 1)
      filled = filled.replace(/\$\{([^{}]+)\}/g, (hole, name: string) => this.properties.get(name) ?? hole);
    return filled;
  };

  filled({ group, artifact, version }: Artifact): Artifact {
    return { group: this.fill(group), artifact: this.fill(artifact), version: version && this.fill(version) };
  }
}

export const modelAt = cached(
  (project, file: string): Model => new Model(project, file, pomIn(project, file)),
);

/** What the repository's POMs build, as `group:artifact`. */
export const ownArtifacts = cached(
  (project): Set<string> =>
    new Set(project.filesNamed('pom.xml').map((file) => nameOf(modelAt(project, file).identity))),
);
