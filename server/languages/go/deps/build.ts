import path from 'node:path';
import { foldersAbove } from '../../../platform/paths';
import { cached, folderOf, type Project } from '../../../deps/project/project';
import { isFolderPath, parseModFile, type ModFile } from '../formats/go-mod';
import { recordedVersions } from '../formats/module-lists';
import { setting } from './settings';

/** A required module, after replacement. */
export interface RequiredModule {
  /** What is downloaded in its name. */
  module: string;
  version?: string;
  /** Set when the code is the project's own, or a folder stands in for it. */
  folder?: string;
}

/** Where a package is named. */
export interface GoFileContext {
  project: Project;
  build: Build;
  isSnippet: boolean;
}

/** What the `go` command would know in one folder. */
export class Build {
  /** The nearest go.mod. */
  readonly manifest?: string;
  /** The go.work, the nearest go.mod and the other members of the workspace, in order of precedence. */
  readonly files = new Map<string, ModFile>();
  readonly vendorFolders: string[];
  /** By the path that imports use. */
  readonly dependencies = new Map<string, RequiredModule>();

  constructor(
    private readonly project: Project,
    folder: string,
  ) {
    const place = path.posix.join(folder, '_');
    [this.manifest] = project.above(place, 'go.mod');
    const workspace = workspaceFile(project, place);
    const members = workspace ? (project.parsed(workspace, parseModFile)?.uses ?? []) : [];
    const memberFiles = members.map((member) =>
      path.posix.join(beside(workspace ?? '', member.text), 'go.mod'),
    );
    for (const file of [workspace, this.manifest, ...memberFiles]) {
      const parsed = file && project.parsed(file, parseModFile);
      if (parsed) this.files.set(file, parsed);
    }
    // Without modules, the vendor folder of any folder above counts.
    const homes = this.manifest ? [...this.files.keys()].map(folderOf) : foldersAbove(place);
    this.vendorFolders = homes
      .map((home) => path.posix.join(home, 'vendor'))
      .filter((vendor) => project.isFolder(vendor));
    for (const [file, { module }] of this.files) {
      if (module) this.dependencies.set(module, { module, folder: folderOf(file) });
    }
    const all = [...this.files.values()];
    for (const { path: name, version } of all.flatMap((file) => file.requires))
      this.require(name.text, version?.text);
    for (const { old } of all.flatMap((file) => file.replaces))
      this.require(old.path.text, old.version?.text);
  }

  get isUnreadable(): boolean {
    return [...this.files.values()].some((file) => file.fault);
  }

  replacementOf(module: string, version?: string): RequiredModule | undefined {
    for (const [file, { replaces }] of this.files) {
      const own = replaces.filter(({ old }) => old.path.text === module);
      const { next } =
        own.find(({ old }) => old.version?.text === version) ?? own.find(({ old }) => !old.version) ?? {};
      if (!next) continue;
      if (isFolderPath(next.path.text)) return { module, folder: beside(file, next.path.text) };
      return { module: next.path.text, version: next.version?.text };
    }
    return undefined;
  }

  /** The file that records the module as downloaded once: a go.sum or a vendor list. */
  recordOf(module: string, version?: string): string | undefined {
    const records = [...this.files.keys()].flatMap((file) => [
      file.replace(/(\.mod)?$/, '.sum'),
      beside(file, 'vendor/modules.txt'),
    ]);
    return records.find((record) => {
      const versions = this.project.parsed(record, recordedVersions)?.get(module);
      return versions && (!version || versions.includes(version));
    });
  }

  private require(module: string, version?: string): void {
    const known = this.dependencies.get(module);
    const next = this.replacementOf(module, version) ?? { module, version };
    // The workspace builds with the highest version that a member requires.
    const isHigher =
      known?.version && next.version?.localeCompare(known.version, 'en', { numeric: true }) === 1;
    if (!known || isHigher) this.dependencies.set(module, next);
  }
}

function beside(file: string, relative: string): string {
  const target = relative.replaceAll('\\', '/');
  return path.isAbsolute(target) ? target : path.posix.join(folderOf(file), target);
}

/** Go looks for a go.work above the repository too. */
function workspaceFile(project: Project, place: string): string | undefined {
  const chosen = setting(project, 'GOWORK');
  if (chosen && chosen !== 'auto') return chosen === 'off' ? undefined : chosen.replaceAll('\\', '/');
  const outside = project.root.split(path.sep).map((_, depth) => `${'../'.repeat(depth + 1)}go.work`);
  return project.above(place, 'go.work')[0] ?? outside.find((file) => project.isFile(file));
}

const newBuild = cached((project, folder: string): Build => new Build(project, folder));

export function buildAt(project: Project, folder: string): Build {
  const [manifest] = project.inAndAbove(folder, 'go.mod');
  return newBuild(project, manifest ? folderOf(manifest) : folder);
}

/** The folder of every module in the repository, by its path. */
export const ownModules = cached((project): Map<string, string> => {
  const modules = new Map<string, string>();
  for (const file of project.filesNamed('go.mod')) {
    const module = project.parsed(file, parseModFile)?.module;
    if (module) modules.set(module, folderOf(file));
  }
  return modules;
});
