import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { isGitStub } from '../platform/programs';
import { messageOf, UserError } from '../platform/errors';
import { relativeInside } from '../platform/paths';
import { git } from '../project/git';
import { openRepository } from '../project/repository';
import { NO_COMMITS } from '../project/snapshot';
import type { ProjectState, Requests } from '../protocol/messages';
import { OpenProject, realPathOf } from './project';
import type { EditorSession } from './session';
import { uriOf } from './uris';

const UNTRUSTED =
  "This workspace is not trusted, so nothing is replayed. Imports are checked without the workspace's registry settings.";

type ProjectRequest = {
  [M in keyof Requests]: Requests[M][0] extends { root: string } ? M : never;
}[keyof Requests];
type Answer<M extends ProjectRequest, T> = (project: OpenProject, params: Requests[M][0]) => T | Promise<T>;

const isWorkTree = (folder: string): boolean => existsSync(path.join(folder, '.git'));

/** The repositories that the window's folders are in or hold. */
export class Projects {
  private folders: string[] = [];
  /** Repositories inside a folder's own, such as linked work trees, in which a command was seen to run. */
  private readonly nested = new Set<string>();
  private projects: OpenProject[] = [];
  private problems: ProjectState[] = [];
  private survey = Promise.resolve();
  private published = '[]';
  /** Called after the editor has been sent a new state. */
  onChange?: () => void;

  constructor(private readonly session: EditorSession) {}

  /** Answers a request about one repository. */
  onRequest<M extends ProjectRequest>(method: M, answer: Answer<M, Requests[M][1]>): void {
    this.session.onRequest(method, async (params) => answer(await this.at(params.root), params));
  }

  /** Carries out a request that changes a repository's state, and then sends the editor the new state. */
  onUpdate<M extends ProjectRequest>(method: M, update: Answer<M, unknown>): void {
    this.onRequest(method, async (project, params) => {
      await update(project, params);
      return project.look();
    });
  }

  /** Innermost first. */
  async all(): Promise<OpenProject[]> {
    await this.survey;
    return this.projects.toSorted((a, b) => b.repository.root.length - a.repository.root.length);
  }

  async states(): Promise<ProjectState[]> {
    await this.survey;
    return this.currentStates();
  }

  async at(root: string): Promise<OpenProject> {
    const project = (await this.all()).find(({ uri }) => uri === root);
    if (project) return project;
    throw new UserError(
      this.problems.find((state) => state.root === root)?.problem ?? 'That repository is no longer open.',
    );
  }

  /** The project that holds a file, and the file's path in it. */
  async holding(file: string | undefined): Promise<{ project: OpenProject; inner: string } | undefined> {
    for (const project of await this.all()) {
      const inner = file && project.inner(file);
      if (inner) return { project, inner };
    }
    return undefined;
  }

  setFolders(folders: string[]): void {
    this.folders = folders;
    this.survey = this.session.work.track(this.survey.then(() => this.findProjects()));
  }

  /** Adds the repository that a command runs in, if it lies in one of the folders. */
  noteDirectory(directory: string): void {
    const isInside = (inner: string): boolean => this.folders.some((folder) => relativeInside(folder, inner));
    let top = directory;
    while (isInside(top) && !isWorkTree(top)) top = path.dirname(top);
    if (!isInside(top) || this.nested.has(top)) return;
    this.nested.add(top);
    this.setFolders(this.folders);
  }

  /** Without a list, anything may have changed. */
  filesChanged(files?: string[]): void {
    const mayHaveMoved = files
      ? files.some((file) =>
          (this.problems.length > 0 ? file.split(path.sep) : [path.basename(file)]).includes('.git'),
        )
      : this.problems.length > 0 || this.projects.some(({ shownRoot }) => !isWorkTree(shownRoot));
    if (mayHaveMoved) this.setFolders(this.folders);
    for (const project of this.projects) project.filesChanged(files);
  }

  private currentStates(): ProjectState[] {
    return [...this.projects.map((project) => project.state), ...this.problems];
  }

  /** Sends the editor the projects' states, if they have changed. */
  publish(): void {
    const projects = this.currentStates();
    const text = JSON.stringify(projects);
    if (text === this.published) return;
    this.published = text;
    this.session.tell('probative/projectsChanged', { projects });
    this.onChange?.();
  }

  private async findProjects(): Promise<void> {
    const found: OpenProject[] = [];
    const problems: ProjectState[] = [];
    const nested = [...this.nested].filter(
      (top) => isWorkTree(top) && this.folders.some((folder) => relativeInside(folder, top)),
    );
    for (const folder of [...this.folders.flatMap(repositoriesIn), ...nested]) {
      try {
        // Even git runs programs that a repository's configuration names.
        if (!this.session.options.trusted) throw new UserError(UNTRUSTED);
        const project = await this.open(folder, [...this.projects, ...found]);
        if (!found.includes(project)) found.push(project);
      } catch (error) {
        problems.push({
          root: uriOf(folder),
          name: path.basename(folder),
          problem: messageOf(error),
          checks: [],
          automatic: false,
        });
      }
    }
    const closed = this.projects.filter((project) => !found.includes(project));
    [this.projects, this.problems] = [found, problems];
    this.publish();
    await Promise.all(closed.map(({ service }) => service.dispose()));
  }

  private async open(folder: string, known: OpenProject[]): Promise<OpenProject> {
    if (isGitStub())
      throw new UserError('Git was not found. Run "xcode-select --install", and reload the window.');
    const repository = await openRepository(folder);
    const existing = known.find((project) => project.repository.root === repository.root);
    if (existing) return existing;
    const spelled = path.resolve(folder, path.relative(realPathOf(folder), repository.root));
    const shownRoot = realPathOf(spelled) === repository.root ? spelled : repository.root;
    const head = await git(repository.root, ['rev-parse', '--quiet', '--verify', 'HEAD'], { accept: [1] });
    if (!head) throw new UserError(NO_COMMITS);
    const project = new OpenProject(repository, shownRoot, head, this.session, () => this.publish());
    await project.look();
    return project;
  }
}

/** A folder that is in no repository may hold several. */
function repositoriesIn(folder: string): string[] {
  for (let above = realPathOf(folder); above !== path.dirname(above); above = path.dirname(above)) {
    if (isWorkTree(above)) return [folder];
  }
  const inside = existsSync(folder)
    ? readdirSync(folder)
        .map((name) => path.join(folder, name))
        .filter(isWorkTree)
    : [];
  return inside.length > 0 ? inside : [folder];
}
