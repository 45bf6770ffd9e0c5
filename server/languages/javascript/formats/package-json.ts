import { parse } from 'jsonc-parser';
import { readJson } from '../../../formats/json';
import { entriesAt, stringAt, type DataEntry, type DataNode } from '../../../formats/tree';
import { parseJson } from '../../../platform/files';

const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

export interface PackageManifest {
  root?: DataNode;
  isBroken: boolean;
  name?: string;
  /** The spec of each dependency. A name that is also a peer keeps the spec that gets installed. */
  dependencies: Map<string, string>;
}

export function dependencyEntries(root: DataNode | undefined): DataEntry[] {
  return SECTIONS.flatMap((section) => entriesAt(root, section));
}

export function parseManifest(text: string): PackageManifest {
  const { root, fault } = readJson(text);
  const specs = dependencyEntries(root).map(({ key, node }) => [key, stringAt(node) ?? ''] as const);
  return {
    root,
    isBroken: fault !== undefined,
    name: stringAt(root, 'name'),
    dependencies: new Map(specs.reverse()),
  };
}

/** The names of the programs in a manifest's `bin` field, whichever form it has. */
export function binariesOf(name: string, bin: unknown): string[] {
  if (typeof bin === 'string') return [name.replace(/^@.+\//, '')];
  return bin && typeof bin === 'object' ? Object.keys(bin) : [];
}

/** The fields of a package.json; none when it is absent or unreadable. */
export function manifestOf(text: string | undefined): Record<string, unknown> {
  // Plain JSON is read many times faster.
  const manifest: unknown = parseJson(text) ?? parse(text ?? '');
  return typeof manifest === 'object' && manifest !== null ? (manifest as Record<string, unknown>) : {};
}
