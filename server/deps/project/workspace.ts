import { existsSync } from 'node:fs';
import path from 'node:path';
import { cacheDirectory, relativeInside } from '../../platform/paths';
import { CONFIG_FILE, globMatcher, readConfig, type Config } from '../../project/config';
import { Folders } from '../../project/folders';
import type { CheckedLanguage } from '../ecosystem';
import { History } from './history';
import { listFiles, workTreeAround } from './listing';
import { Project, type ProjectSettings } from './project';
import { homeIn } from '../../platform/system';
import { UserError } from '../../platform/errors';
import { RegistryClient, type ClientOptions } from '../registry/client';
import { rulesOf, type Rules } from '../rules';
import { isReadable } from '../collect';

export interface WorkspaceOptions extends Omit<ClientOptions, 'cacheFolder'> {
  languages: readonly CheckedLanguage[];
  /** An absolute path. Findings' paths start here, and so do relative paths given to the checker's methods. */
  root: string;
  /** When false, no program is run and no registry setting of the workspace is used. */
  trusted: boolean;
  env?: NodeJS.ProcessEnv;
  /** In place of the repository's probative.json, which is otherwise read, and read again after `invalidate`. */
  config?: Config;
  /** The commit that "newly added" is measured from; `HEAD` by default. */
  since?: string;
}

/** The `file` of findings about text that has none. */
export const NO_FILE = '-';

/** Files whose change alters the answers for other files. */
export function watchedGlobs(languages: readonly CheckedLanguage[]): string[] {
  return [`**/${CONFIG_FILE}`, '**/.gitignore', ...new Set(languages.flatMap(({ deps }) => deps.watches))];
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
  private rules?: Rules;
  private isWatched?: (file: string) => boolean;
  private current?: Promise<Project>;

  constructor(private readonly options: WorkspaceOptions) {
    const { languages, trusted, env = process.env, since = 'HEAD' } = options;
    const home = homeIn(env);
    const top = workTreeAround(options.root, home);
    this.around = {
      root: top ?? options.root,
      env,
      home,
      trusted,
      unsaved: this.unsaved,
      parses: new Map(),
      ecosystems: languages.map(({ deps }) => deps),
      folders: new Folders(languages),
      registries: new RegistryClient({ ...options, cacheFolder: cacheDirectory(env) }),
      history: top && trusted ? new History(top, since) : undefined,
      rules: () => (this.rules ??= rulesOf(options.config ?? readConfig(this.around.root))),
      shownAs: (file) =>
        this.folder && file !== NO_FILE ? path.posix.relative(`/${this.folder}`, `/${file}`) : file,
    };
    this.folder = relativeInside(this.around.root, options.root) ?? '';
  }

  /** Whether a file of the project is passed over, as seen from the checked folder. */
  isPassedOver(file: string): boolean {
    return this.around.folders.isPassedOver(this.around.shownAs(file));
  }

  project(): Promise<Project> {
    this.listing ??= this.list();
    return (this.current ??= this.listing.then((files) => new Project(this.around, files)));
  }

  /** The project's path for one that is absolute or from the checked folder; nothing if it lies outside. */
  inner(file: string): string | undefined {
    return relativeInside(this.around.root, path.resolve(this.options.root, file));
  }

  /** Whether a file of the project is of a kind that is checked, and probative.json doesn't ignore it. */
  accepts(file: string): boolean {
    return isReadable(file, this.options.languages) && !this.around.rules().isIgnored(file);
  }

  /** The files to check among those that `paths` name. What is named outright is passed over only with `listedOnly`. */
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
    const isWanted = (file: string): boolean => !listed || (listed.has(file) && !this.isPassedOver(file));
    return [...new Set(selected)].filter((file) => isWanted(file) && this.accepts(file));
  }

  /** Records the editor's text, or without one forgets it. */
  setUnsaved(file: string, text: string | undefined): void {
    if (this.unsaved.get(file) === text) return;
    if (text === undefined) this.unsaved.delete(file);
    else this.unsaved.set(file, text);
    this.isWatched ??= globMatcher(watchedGlobs(this.options.languages));
    if (this.isWatched(file)) this.current = undefined;
  }

  invalidate(changed?: string[]): void {
    this.current = this.rules = undefined;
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
