import { existsSync } from 'node:fs';
import path from 'node:path';
import { relativeInside } from '../../platform/paths';
import { Folders } from '../../project/folders';
import type { CheckedLanguage } from '../ecosystem';
import { History } from './history';
import { listFiles, workTreeAround } from './listing';
import { Project, type ProjectSettings } from './project';
import { homeIn } from '../../platform/system';
import { UserError } from '../../platform/errors';

interface WorkspaceOptions extends Pick<Project, 'root' | 'trusted' | 'env' | 'registries'> {
  languages: readonly CheckedLanguage[];
  since: string;
}

/**
 * Keeps a `Project` in step with the disk and the editor. The project spans the whole repository, since a
 * subfolder's workspaces, settings and lockfile lie above it.
 */
export class Workspace {
  /** The folder being checked, as a path in the project. */
  private readonly folder: string;
  readonly around: ProjectSettings;
  private readonly unsaved = new Map<string, string>();
  private listing?: Promise<string[]>;
  private listed?: Set<string>;
  private current?: Promise<Project>;

  constructor(private readonly options: WorkspaceOptions) {
    const { env, trusted } = options;
    const home = homeIn(env);
    const top = workTreeAround(options.root, home);
    const history = top && trusted ? new History(top, options.since) : undefined;
    this.around = {
      ...options,
      root: top ?? options.root,
      home,
      ecosystems: options.languages.map(({ deps }) => deps),
      folders: new Folders(options.languages),
      history,
      unsaved: this.unsaved,
      parses: new Map(),
    };
    this.folder = relativeInside(this.around.root, options.root) ?? '';
  }

  /** Whether a file of the project is passed over, as seen from the checked folder. */
  isPassedOver(file: string): boolean {
    return this.around.folders.isPassedOver(this.outer(file));
  }

  project(): Promise<Project> {
    this.listing ??= this.list();
    return (this.current ??= this.listing.then((files) => new Project(this.around, files)));
  }

  /** The project's path for one that is absolute or from the checked folder; nothing if it lies outside. */
  inner(file: string): string | undefined {
    return relativeInside(this.around.root, path.resolve(this.options.root, file));
  }

  /** The path from the checked folder. */
  outer(file: string): string {
    return this.folder ? path.posix.relative(`/${this.folder}`, `/${file}`) : file;
  }

  /** The project's files that `paths` name. What is named outright is passed over only with `listedOnly`. */
  select({ root, files, disk, folders }: Project, paths: string[], listedOnly: boolean): string[] {
    const selected = paths.flatMap((given) => {
      const target = this.inner(given);
      if (target === undefined)
        throw new UserError(
          `${given} is outside the project at ${root}. Run the command from its own project.`,
        );
      if (!disk.stat(target)?.isDirectory()) return [target];
      const prefix = target && `${target}/`;
      return files.filter(
        (file) => file.startsWith(prefix) && !folders.isPassedOver(file.slice(prefix.length)),
      );
    });
    const listed = listedOnly && new Set(files);
    return [...new Set(selected)].filter((file) => !listed || (listed.has(file) && !this.isPassedOver(file)));
  }

  /** Records the editor's text, or without one forgets it. `isShared` says that other files' answers rest on it. */
  setUnsaved(file: string, text: string | undefined, isShared: boolean): void {
    if (this.unsaved.get(file) === text) return;
    if (text === undefined) this.unsaved.delete(file);
    else this.unsaved.set(file, text);
    if (isShared) this.current = undefined;
  }

  invalidate(changed?: string[]): void {
    this.current = undefined;
    const keepsListing = (file: string): boolean =>
      this.around.folders.isInstalled(file) ||
      (!file.endsWith('.gitignore') &&
        this.listed?.has(file) === existsSync(path.join(this.around.root, file)));
    if (!changed?.every((file) => keepsListing(this.inner(file) ?? '')))
      this.listing = this.listed = undefined;
  }

  private async list(): Promise<string[]> {
    const { root, folders, history } = this.around;
    let files = await listFiles(root, folders, history !== undefined);
    // The repository may ignore the very folder that is being checked.
    if (this.folder && !files.some((file) => file.startsWith(`${this.folder}/`))) {
      const inside = await listFiles(this.options.root, folders, false);
      files = files.concat(inside.map((file) => `${this.folder}/${file}`));
    }
    this.listed = new Set(files);
    return files;
  }
}
