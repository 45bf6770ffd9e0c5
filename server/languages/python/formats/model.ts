import type { Range } from '../../../formats/positions';

/** A distribution that a manifest or a command asks for. The range covers its name. */
export interface Requirement extends Range {
  /** As typed. */
  name: string;
  version?: Range & { text: string };
  /** A sentence on where it comes from, when that is no index. */
  origin?: string;
  /** The name of the one index that it may come from. */
  index?: string;
  /** It serves an extra, a group or the build, and the product runs without it. */
  isOptional?: boolean;
}

export interface Index {
  /** As typed, so it may hold variables and credentials. */
  address: string;
  name?: string;
  /**
   * - `default` takes the public index's place.
   * - `extra` is searched as well.
   * - `explicit` serves only the requirements that name it.
   * - `links` is a folder or a page of files.
   */
  role: 'default' | 'extra' | 'explicit' | 'links';
}

/** The default index under `--no-index`. */
export const NO_INDEX: Index = { address: '', role: 'default' };

export type Installer = 'pip' | 'uv' | 'poetry';

export interface PythonManifest {
  installer: Installer;
  /** The distribution that it describes. */
  name?: string;
  requirements: Requirement[];
  indexes: Index[];
  /** uv's sources by normalised name, which a workspace's members inherit. */
  sources?: Map<string, Pick<Requirement, 'origin' | 'index'>>;
  /** Other requirements files, as typed. */
  includes: string[];
  /** The Python releases that it runs on, as a specifier. */
  python?: string;
  /** It may ask for more than `requirements` shows. */
  isPartial?: boolean;
  /** Why none of it can be read. */
  fault?: { offset: number; message: string };
  /** The first entry that is no requirement, in a manifest whose others are. */
  badEntry?: Range;
}

export function emptyManifest(installer: Installer = 'pip'): PythonManifest {
  return { installer, requirements: [], indexes: [], includes: [] };
}
