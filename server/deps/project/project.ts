import path from 'node:path';
import type { Folders } from '../../project/folders';
import { grouped, remember } from '../../formats/maps';
import { findProgram } from '../../platform/programs';
import type { Ecosystem } from '../ecosystem';
import { RegistryClient } from '../registry/client';
import type { Rules } from '../rules';
import { Disk } from './disk';
import type { History } from './history';
import { readRegularText } from './text';

/** What stays the same while files change. */
export class ProjectSettings {
  /** The top of the repository, even when a subfolder is being checked. */
  declare readonly root: string;
  declare readonly ecosystems: readonly Ecosystem[];
  declare readonly folders: Folders;
  declare readonly env: NodeJS.ProcessEnv;
  declare readonly home: string;
  /** When false, run no program, and let no setting of the workspace choose a registry: see `untrustedRegistry`. */
  declare readonly trusted: boolean;
  /** A resolver asks only what it must know before it can name a package. Otherwise it uses `lookUp`. */
  declare readonly registries: RegistryClient;
  /** The commit that "newly added" is measured from, where git may be asked. */
  declare readonly history?: History;
  /** The editor's text of open files, by path from the root. */
  declare readonly unsaved: ReadonlyMap<string, string>;
  /** Results of `parsed`, which outlive a change to other files. */
  declare readonly parses: Map<unknown, Map<string, { text: string; value: unknown }>>;
  /** What probative.json exempts. It throws a `UserError` when that file is invalid. */
  declare readonly rules: () => Rules;
  /** The path that a file's findings carry. */
  declare readonly shownAs: (file: string) => string;
}

const MAX_READ_BYTES = 64 * 2 ** 20;

/**
 * The project and the machine at one moment. Everything is cached, and a change to any file makes a new
 * `Project`. A path is a `/` path from the root (the root itself is empty), or absolute. Nothing here throws.
 */
export class Project extends ProjectSettings {
  /** All that resolvers learn of files must pass through it, or the scan cache would miss a change. */
  readonly disk: Disk;
  private readonly texts = new Map<string, string | undefined>();

  /** `files` are all that are not ignored or installed. Fixtures and vendored code are among them. */
  constructor(
    settings: ProjectSettings,
    readonly files: readonly string[],
  ) {
    super();
    Object.assign(this, settings);
    this.disk = new Disk(settings.root);
  }

  absolute(file: string): string {
    return path.resolve(this.root, file);
  }

  /** The editor's text if the file is open, else the decoded file, ignored or not. */
  read(file: string): string | undefined {
    return this.unsaved.get(file) ?? remember(this.texts, file, () => this.skim(file));
  }

  /** A file as it is on disk, for a search through many: its text is not kept. */
  skim(file: string): string | undefined {
    const stats = this.disk.stat(file);
    return stats?.isFile() && stats.size <= MAX_READ_BYTES ? readRegularText(this.absolute(file)) : undefined;
  }

  /** `parse` of a file's text, kept until that text changes. `parse` must be pure, and the same function each time. */
  parsed<T>(file: string, parse: (text: string) => T): T | undefined {
    const text = this.read(file);
    if (text === undefined) return undefined;
    const results = remember(this.parses, parse, () => new Map<string, { text: string; value: unknown }>());
    if (results.get(file)?.text !== text) results.set(file, { text, value: parse(text) });
    return results.get(file)?.value as T;
  }

  isFile(file: string): boolean {
    return this.unsaved.has(file) || (this.disk.stat(file)?.isFile() ?? false);
  }

  isFolder(folder: string): boolean {
    return this.disk.stat(folder)?.isDirectory() ?? false;
  }

  /** The names in a folder on disk; none if it is absent. */
  list(folder: string): readonly string[] {
    return this.disk.list(folder);
  }

  /** Those of `files` that have this base name. */
  filesNamed(name: string): readonly string[] {
    return filesByName(this).get(name) ?? [];
  }

  /** The files with one of these names in the folders that hold `file`, nearest first, up to the root. */
  above(file: string, ...names: string[]): string[] {
    return this.inAndAbove(folderOf(file), ...names);
  }

  /** The files with one of these names in a folder and in those that hold it, nearest first. */
  inAndAbove(folder: string, ...names: string[]): string[] {
    return [...filesAbove(this, [folder === '.' ? '' : folder, ...names].join('\0'))];
  }

  /** A program on the PATH, found without running it. */
  program(name: string): string | undefined {
    return findProgram(name, this.env, { isFile: (file) => this.isFile(file) });
  }
}

/** The function, with each result kept until any file of the project changes. */
export function cached<Key extends [] | [key: string], T>(
  compute: (project: Project, ...key: Key) => T,
): (project: Project, ...key: Key) => T {
  const results = new WeakMap<Project, Map<string | undefined, T>>();
  return (project, ...key) => {
    const own = results.get(project) ?? new Map<string | undefined, T>();
    results.set(project, own);
    return remember(own, key[0], () => compute(project, ...key));
  };
}

/** The folder whose `bin` holds a program on the PATH. */
export const installationOf = cached((project, name: string): string | undefined => {
  const file = project.program(name);
  const real = file && project.disk.realPath(file);
  return real && path.join(real, '..', '..');
});

/** `key` is a folder and names. A listing costs as much as looking for several names, and each folder builds on its parent. */
const filesAbove = cached((project, key: string): string[] => {
  const [folder = '', ...names] = key.split('\0');
  const listed = names.length > 4 ? project.list(folder) : names;
  const own = names.flatMap((name) => {
    const file = folder ? `${folder}/${name}` : name;
    const mayExist = name.includes('/') || listed.includes(name) || project.unsaved.has(file);
    return mayExist && project.isFile(file) ? [file] : [];
  });
  return folder ? [...own, ...project.above(folder, ...names)] : own;
});

const filesByName = cached((project): Map<string, string[]> =>
  grouped(project.files.map((file) => [path.posix.basename(file), file])),
);

/** The folder of a `/` path; the root is empty. */
export function folderOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}
