import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { splitChange, type Split } from '../change/split';
import { sandboxEnvironment } from '../lab/environment';
import { copyBorrowedFile } from '../lab/sandbox/copy';
import { DependencyMirror } from '../lab/sandbox/dependencies';
import { Relocation } from '../lab/sandbox/relocation';
import { LANGUAGES } from '../languages';
import { namesIn, remove, statsOf, writeAtomically } from '../platform/files';
import { foldersAbove } from '../platform/paths';
import { entriesOf, git, type GitOptions } from '../project/git';
import { openRepository } from '../project/repository';
import { takeSnapshot, type Snapshot } from '../project/snapshot';
import { differingPaths, ObjectStore, PRIVATE_INDEX, type FileSet } from '../project/store';
import type { BaseChoice, ChangedFile, ReplayReport } from '../protocol/replay';
import { replayCheck, type CheckRequest, type Questions } from '../questions';
import type { Bug, State } from './sets/set';
import { runStep } from './shell';

const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Probative'],
    [`GIT_${role}_EMAIL`, 'study@probative.invalid'],
  ]),
);

/** Where one bug is worked on. */
export interface Site {
  bug: Bug;
  /** A job's own folder. It is the same for all its bugs, so that their dependencies are copied once. */
  folder: string;
  /** A line that makes a fresh checkout ready for use. */
  setup?: string;
  /** Milliseconds allowed for each run of tests. */
  timeout: number;
  signal: AbortSignal;
}

export const rootIn = (folder: string): string => path.join(folder, 'project');

function emptyExcept(root: string, kept: string[], folder = ''): void {
  for (const file of namesIn(path.join(root, folder)).map((name) => path.posix.join(folder, name))) {
    const holdsKept = kept.some((each) => foldersAbove(each).includes(file));
    if (holdsKept && statsOf(path.join(root, file))?.isDirectory()) emptyExcept(root, kept, file);
    else if (!kept.includes(file)) remove(path.join(root, file));
  }
}

/** Commits one state of the bug with no parent, and with nothing of the history that it came with. */
async function commitState({ bug, folder }: Site, state: State, objects?: string): Promise<string> {
  const [files, index] = [path.join(folder, 'state'), path.join(folder, 'state-index')];
  const options: GitOptions = {
    env: {
      ...IDENTITY,
      ...(objects && { GIT_OBJECT_DIRECTORY: objects }),
      GIT_DIR: path.join(rootIn(folder), '.git'),
      GIT_WORK_TREE: files,
      GIT_INDEX_FILE: index,
    },
  };
  try {
    mkdirSync(files);
    await bug.write(state, files);
    for (const history of ['.git', '.hg', '.svn']) remove(path.join(files, history));
    await git(files, [...PRIVATE_INDEX, 'add', '--all', '--force'], options);
    const tree = await git(files, [...PRIVATE_INDEX, 'write-tree'], options);
    return await git(files, ['commit-tree', '--no-gpg-sign', '-m', `The ${state} code`, tree], options);
  } finally {
    [files, index].forEach(remove);
  }
}

/** A throwaway repository whose only commit is the buggy code. The fix is nowhere in it until `fetchGold` is called. */
export class Checkout {
  readonly env: NodeJS.ProcessEnv;
  private readonly relocation: Relocation;

  private constructor(
    readonly site: Site,
    readonly store: ObjectStore,
    readonly base: BaseChoice,
  ) {
    this.relocation = new Relocation(site.bug.source?.root ?? this.root, this.root);
    this.env = sandboxEnvironment(process.env, this.relocation);
    delete this.env.PROBATIVE_REPLAY;
  }

  static async create(site: Site): Promise<Checkout> {
    const root = rootIn(site.folder);
    mkdirSync(root, { recursive: true });
    emptyExcept(root, site.bug.source?.borrowed.dependencies ?? []);
    await git(root, ['init', '--quiet']);
    const commit = await commitState(site, 'buggy');
    await git(root, ['reset', '--quiet', '--hard', commit]);
    const base = { commit, label: 'the start of the task', why: 'It is the buggy code.' };
    const checkout = new Checkout(site, new ObjectStore(await openRepository(root)), base);
    await checkout.borrowDependencies();
    return checkout;
  }

  get root(): string {
    return this.store.repository.root;
  }

  /** Keeps a file of ours, or a borrowed one, out of every patch. */
  ignore(file: string): void {
    const exclude = path.join(this.store.repository.gitDir, 'info', 'exclude');
    mkdirSync(path.dirname(exclude), { recursive: true });
    appendFileSync(exclude, `\n/${file.replace(/[\\*?[]/g, '\\$&')}\n`);
  }

  /** It also undoes what an earlier agent did to them. */
  private async borrowDependencies(): Promise<void> {
    const borrowed = this.site.bug.source?.borrowed;
    if (!borrowed) return;
    await new DependencyMirror(borrowed, this.relocation, this.site.signal).mirror();
    for (const folder of borrowed.dependencies) this.ignore(folder);
  }

  /** The source's other ignored files, such as build output. They may hold the fix, so no agent gets them. */
  borrowLooseFiles(): void {
    for (const [file, stats] of this.site.bug.source?.borrowed.loose ?? []) {
      const target = path.join(this.root, file);
      if (!stats.isFile() || existsSync(target)) continue;
      mkdirSync(path.dirname(target), { recursive: true });
      copyBorrowedFile(path.join(this.relocation.from, file), target, stats, this.relocation);
      this.ignore(file);
    }
  }

  /** What the set-up leaves behind is no part of a change. */
  async setUp(): Promise<void> {
    const { setup, signal, bug } = this.site;
    if (!setup) return;
    await runStep({ script: setup, cwd: this.root, env: { ...this.env, BUG: bug.id }, signal });
    const left = await git(this.root, ['ls-files', '-z', '--others', '--directory', '--exclude-standard']);
    for (const file of entriesOf(left)) this.ignore(file);
  }

  async fetchGold(): Promise<BaseChoice> {
    const commit = await commitState(this.site, 'fixed', this.store.directory);
    return { commit, label: 'the gold fix', why: "It is the bug's own fix." };
  }

  /** Turns the working tree from one state into another, and leaves what is ignored. */
  async rewrite(from: FileSet, to: FileSet): Promise<void> {
    const paths = differingPaths(from, to);
    for (const file of paths) remove(path.join(this.root, file));
    const entries = [...to].filter(([file]) => paths.includes(file));
    await this.store.checkOut(
      entries.filter(([, { text }]) => text === undefined),
      this.root,
    );
    for (const [file, { text }] of entries)
      if (text !== undefined) writeAtomically(path.join(this.root, file), text, 0o644);
    // A file that is tracked although it is ignored would otherwise miss the next snapshot.
    const input = paths.map((file) => `${file}\0`).join('');
    if (input)
      await git(this.root, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  }

  snapshot(): Promise<Snapshot> {
    return takeSnapshot(this.store);
  }

  split(earlier: string, later: string): Promise<Split> {
    return splitChange(this.store, earlier, later, {
      languages: LANGUAGES,
      config: this.site.bug.config ?? {},
    });
  }

  async changesIn({ commit }: Pick<Snapshot, 'commit'>): Promise<ChangedFile[]> {
    return (await this.split(this.base.commit, commit)).changes;
  }

  replay(request: Partial<CheckRequest> & { command: string }, questions?: Questions): Promise<ReplayReport> {
    const { bug, timeout, signal } = this.site;
    const { store, root: cwd, env, base } = this;
    return replayCheck(
      {
        languages: LANGUAGES,
        repository: store.repository,
        cwd,
        env,
        base,
        config: bug.config ?? {},
        timeout,
        signal,
        ...request,
      },
      questions,
    );
  }
}
