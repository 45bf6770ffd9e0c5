import { readToml } from '../../../../formats/toml';
import { entriesAt, nodeAt, stringAt, type DataDocument, type DataNode } from '../../../../formats/tree';
import type { DeclaredArtifact } from '../artifact';
import { pluginMarker } from './script';

interface Catalog {
  libraries: (DeclaredArtifact & { alias: string })[];
  plugins: DeclaredArtifact[];
  fault?: DataDocument['fault'];
}

/** Only a plain version is one release: `strictly`, `require` and `prefer` describe a choice. */
function versionOf(
  root: DataNode | undefined,
  entry: DataNode,
): Pick<DeclaredArtifact, 'version' | 'versionRange'> {
  const reference = stringAt(entry, 'version', 'ref');
  const version = reference ? stringAt(root, 'versions', reference) : stringAt(entry, 'version');
  return { version, versionRange: nodeAt(entry, 'version', 'ref') ?? nodeAt(entry, 'version') };
}

function libraryOf(root: DataNode | undefined, entry: DataNode): DeclaredArtifact {
  const named = nodeAt(entry, 'module') ?? nodeAt(entry, 'name') ?? entry;
  const parts = [stringAt(entry, 'group') ?? [], (stringAt(named) ?? '').split(':')].flat();
  const [group = '', artifact = '', version] = parts;
  const { start, end } = named;
  if (version === undefined) return { group, artifact, start, end, ...versionOf(root, entry) };
  const versionRange = { start: end - version.length, end };
  return { group, artifact, version, start, end: versionRange.start - 1, versionRange };
}

function pluginOf(root: DataNode | undefined, entry: DataNode): DeclaredArtifact {
  const named = nodeAt(entry, 'id') ?? entry;
  const [id = '', version] = (stringAt(named) ?? '').split(':');
  const given = version ? { version } : versionOf(root, entry);
  return { ...pluginMarker(id), ...given, start: named.start, end: named.start + id.length };
}

export function parseCatalog(text: string): Catalog {
  const { root, fault } = readToml(text);
  return {
    libraries: entriesAt(root, 'libraries').map(({ key, node }) => ({
      ...libraryOf(root, node),
      alias: key,
    })),
    plugins: entriesAt(root, 'plugins').map(({ node }) => pluginOf(root, node)),
    fault,
  };
}
