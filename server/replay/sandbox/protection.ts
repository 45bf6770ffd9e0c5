import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { findBarrier, type Barrier } from '../../platform/barrier';
import { inPlace, type Mount } from '../../platform/barrier/rules';
import { statsOf } from '../../platform/files';
import { assetPath, relativeInside } from '../../platform/paths';
import type { Confinement } from '../../platform/process';
import type { Repository } from '../../project/repository';
import type { Protection } from '../../protocol/replay';
import type { Borrowed } from './borrowed';

const holds = (folder: string, file: string): boolean => relativeInside(folder, file) !== undefined;

/** Keeps the runs in one sandbox from the user's project, as far as this machine allows. */
export class ProjectProtection {
  readonly kind: Protection;
  /** Where a run finds the user's own files. */
  readonly projectView: string;
  private readonly barrier: Barrier | undefined;

  /** `sandbox` and `view` are absolute. */
  constructor(
    private readonly source: {
      repository: Repository;
      borrowed: Pick<Borrowed, 'dependencies' | 'linked'>;
      env: NodeJS.ProcessEnv;
      barrier: Barrier | undefined;
    },
    private readonly sandbox: string,
    view: string,
  ) {
    const { root } = source.repository;
    // Tools can't work with a read-only home folder.
    this.barrier = holds(root, homedir()) ? undefined : source.barrier;
    const wouldBeHidden = (file: string): boolean =>
      holds(root, file) && !source.borrowed.dependencies.some((each) => holds(path.join(root, each), file));
    const canStandIn = this.barrier?.canMove && ![sandbox, assetPath(), process.execPath].some(wouldBeHidden);
    this.kind = canStandIn ? 'mounted' : this.barrier ? 'read-only' : 'rewritten';
    this.projectView = canStandIn ? view : root;
  }

  /** The path by which a run reaches this file (absolute) of the user's. */
  viewOf(file: string): string {
    const inside = relativeInside(this.source.repository.root, file);
    return inside === undefined ? file : path.join(this.projectView, inside);
  }

  /** The barrier for one run, if there is any. It is `isolated` only where the machine allows. */
  async confinement(scratch: string, isolated: boolean): Promise<Confinement | undefined> {
    if (!this.barrier) return undefined;
    const { repository, borrowed, env } = this.source;
    const { root, commonDir } = repository;
    const isolating = isolated ? await findBarrier(env, true) : undefined;
    const linked = isolating ? [] : borrowed.linked.map((file) => path.join(root, file));
    const mounts: Mount[] = [
      { source: root, target: this.projectView, isWritable: false },
      ...(holds(root, commonDir) ? [] : [inPlace(commonDir, false)]),
      ...linked
        .filter((file) => statsOf(file)?.isSymbolicLink() === false)
        .map((file) => ({ source: file, target: this.viewOf(file), isWritable: true })),
      ...(isolating || holds(root, this.sandbox)
        ? [this.sandbox, scratch].map((folder) => inPlace(folder, true))
        : []),
      ...(this.kind === 'mounted' ? [{ source: this.sandbox, target: root, isWritable: true }] : []),
    ];
    mkdirSync(this.projectView, { recursive: true });
    if (!isolating) return { barrier: this.barrier, rules: { mounts } };
    return { barrier: isolating, rules: { mounts, isolation: { scratch } } };
  }
}
