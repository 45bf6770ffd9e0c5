import path from 'node:path';
import type { Ask } from '../registry/question';
import type { Folders } from '../../project/folders';
import type { Ecosystem } from '../ecosystem';
import { Disk, remember } from './disk';
import type { History } from './history';
import { readRegularText } from './text';

/** The settings that stay the same while files change. */
export interface ProjectSettings {
  /** The top of the repository, even when a subfolder is being checked. */
  root: string;
  ecosystems: readonly Ecosystem[];
  folders: Folders;
  env: NodeJS.ProcessEnv;
  home: string;
  /** When false, run no program, and let no setting of the workspace choose a registry: see `untrustedRegistry`. */
  trusted: boolean;
  /** The commit that "newly added" is measured from, where git may be asked. */
  history?: History;
  ask: Ask;
  /** The editor's text of open files, by path from the root. */
  unsaved: ReadonlyMap<string, string>;
  /** Results of `parsed`, which outlive a change to other files. */
  parses: Map<unknown, Map<string, { text: string; value: unknown }>>;
}

const MAX_READ_BYTES = 64 * 2 ** 20;

const newMap = <T>(): Map<string, T> => new Map();

/**
 * The project and the machine at one moment. Everything is cached, and a change to any file makes a new
 * `Project`. A path is a `/` path from the root (the root itself is empty), or absolute. Nothing here throws.
 */
export class Project {
  readonly root: string;
  readonly ecosystems: readonly Ecosystem[];
  readonly folders: Folders;
  readonly env: NodeJS.ProcessEnv;
  readonly home: string;
  readonly trusted: boolean;
  /** For what a resolver must know before it can name a package, such as a parent POM. Otherwise use `lookUp`. */
  readonly ask: Ask;
  /** All that resolvers learn of files must pass through it, or the scan cache would miss a change. */
  readonly disk: Disk;
  readonly history?: History;
  private readonly texts = new Map<string, string | undefined>();
  private readonly memos = new Map<unknown, Map<string, unknown>>();

  /** `files` are all that are not ignored or installed. Fixtures and vendored code are among them. */
  constructor(
    private readonly around: ProjectSettings,
    readonly files: readonly string[],
  ) {
    ({ root: this.root, env: this.env, home: this.home, trusted: this.trusted, ask: this.ask } = around);
    ({ ecosystems: this.ecosystems, folders: this.folders, history: this.history } = around);
    this.disk = new Disk(around.root);
  }

  absolute(file: string): string {
    return path.resolve(this.root, file);
  }

  /** The editor's text if the file is open, else the decoded file, ignored or not. */
  read(file: string): string | undefined {
    return this.around.unsaved.get(file) ?? remember(this.texts, file, () => this.skim(file));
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
    const results = remember(this.around.parses, parse, newMap<{ text: string; value: unknown }>);
    if (results.get(file)?.text !== text) results.set(file, { text, value: parse(text) });
    return results.get(file)?.value as T;
  }

  /** `compute(project, key)`, kept until any file changes. `compute` must be the same function each time. */
  memo<T>(compute: (project: Project, key: string) => T, key = ''): T {
    const results = remember(this.memos, compute, newMap);
    return remember(results, key, () => compute(this, key)) as T;
  }

  isUnsaved(file: string): boolean {
    return this.around.unsaved.has(file);
  }

  isFile(file: string): boolean {
    return this.isUnsaved(file) || (this.disk.stat(file)?.isFile() ?? false);
  }

  /** In bytes on disk; 0 for what is absent or no regular file. */
  sizeOf(file: string): number {
    const stats = this.disk.stat(file);
    return stats?.isFile() ? stats.size : 0;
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
    return this.memo(filesByName).get(name) ?? [];
  }

  /** The files with one of these names in the folders that hold `file`, nearest first, up to the root. */
  above(file: string, ...names: string[]): string[] {
    return this.inAndAbove(folderOf(file), ...names);
  }

  /** The files with one of these names in a folder and in those that hold it, nearest first. */
  inAndAbove(folder: string, ...names: string[]): string[] {
    return [...this.memo(filesAbove, [folder === '.' ? '' : folder, ...names].join('\0'))];
  }

  /** A file's text before the present change; empty if it is new, or there is no history to ask. */
  committedText(file: string): Promise<string> {
    return this.history?.read(file) ?? Promise.resolve('');
  }
}

/** `key` is a folder and names. A listing costs as much as looking for several names, and each folder builds on its parent. */
function filesAbove(project: Project, key: string): string[] {
  const [folder = '', ...names] = key.split('\0');
  const listed = names.length > 4 ? project.list(folder) : names;
  const own = names.flatMap((name) => {
    const file = folder ? `${folder}/${name}` : name;
    const mayExist = name.includes('/') || listed.includes(name) || project.isUnsaved(file);
    return mayExist && project.isFile(file) ? [file] : [];
  });
  return folder ? [...own, ...project.above(folder, ...names)] : own;
}

function filesByName(project: Project): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const file of project.files) remember(index, path.posix.basename(file), () => []).push(file);
  return index;
}

/** The folder of a `/` path; the root is empty. */
export function folderOf(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}
