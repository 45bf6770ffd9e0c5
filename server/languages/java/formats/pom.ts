import { nodeAt, nodesAt, stringAt, type DataNode } from '../../../formats/tree';
import { readXml } from '../../../formats/xml';

export interface Artifact {
  group: string;
  artifact: string;
  version?: string;
}

/** The `project` element. */
export function readPom(text: string): DataNode | undefined {
  return nodeAt(readXml(text).root, 'project');
}

/** The coordinates in an element, as typed. */
export function coordinatesIn(node: DataNode | undefined): Artifact {
  return {
    group: stringAt(node, 'groupId') ?? '',
    artifact: stringAt(node, 'artifactId') ?? '',
    version: stringAt(node, 'version'),
  };
}

export function identityOf(pom: DataNode | undefined): Artifact {
  const [own, parent] = [coordinatesIn(pom), coordinatesIn(nodeAt(pom, 'parent'))];
  return { group: own.group || parent.group, artifact: own.artifact, version: own.version ?? parent.version };
}

/** A POM and each of its profiles, which may hold the same elements. */
export function withProfiles(pom: DataNode): DataNode[] {
  return [pom, ...nodesAt(pom, 'profiles', 'profile')];
}

/** The text of every element of this name, however deep. */
export function textsNamed(node: DataNode | undefined, name: string): string[] {
  return (node?.entries ?? []).flatMap(({ key, node: child }) =>
    key === name && !child.entries ? (stringAt(child) ?? []) : textsNamed(child, name),
  );
}
