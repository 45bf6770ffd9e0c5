import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Barrier } from '../../platform/barrier';
import { Confinement } from '../../platform/barrier/confinement';
import { inPlace, type Mount, type Services } from '../../platform/barrier/rules';
import { statsOf } from '../../platform/files';
import { assetPath, relativeInside } from '../../platform/paths';
import type { Repository } from '../../project/repository';
import type { Protection } from '../../protocol/replay';
import type { Borrowed } from './borrowed';

const holds = (folder: string, file: string): boolean => relativeInside(folder, file) !== undefined;

/** Decides what the runs in one sandbox see of the user's project, and puts the barrier around each. */
export class ProjectProtection {
  readonly kind: Protection;
  /** Where a run finds the user's own files. */
  readonly projectView: string;

  /** `sandbox` and `cacheFolder`, which holds it, are absolute. */
  constructor(
    private readonly source: {
      repository: Repository;
      borrowed: Pick<Borrowed, 'dependencies' | 'linked'>;
      barrier: Barrier | undefined;
    },
    private readonly sandbox: string,
    private readonly cacheFolder: string,
  ) {
    const { repository, barrier, borrowed } = source;
    const { root } = repository;
    const wouldBeHidden = (file: string): boolean =>
      holds(root, file) && !borrowed.dependencies.some((each) => holds(path.join(root, each), file));
    const canStandIn =
      barrier?.hasMounts && ![sandbox, homedir(), assetPath(), process.execPath].some(wouldBeHidden);
    this.kind = canStandIn ? 'mounted' : barrier ? 'read-only' : 'rewritten';
    this.projectView = canStandIn ? path.join(cacheFolder, 'project') : root;
  }

  /** Where the runs of one replay leave their temporary files. */
  get temporaryFolder(): string {
    return path.join(this.cacheFolder, 'tmp');
  }

  /** The path by which a run reaches this file (absolute) of the user's. */
  viewOf(file: string): string {
    const inside = relativeInside(this.source.repository.root, file);
    return inside === undefined ? file : path.join(this.projectView, inside);
  }

  /** The barrier for one run, or undefined where the system has none. It changes `env` to suit the barrier. */
  confine(scratch: string, env: NodeJS.ProcessEnv, services: Services): Confinement | undefined {
    const { repository, borrowed, barrier } = this.source;
    if (!barrier) return undefined;
    const { root } = repository;
    const linked = borrowed.linked
      .map((file) => path.join(root, file))
      .filter((file) => statsOf(file)?.isDirectory());
    const mounts: Mount[] = [
      // A project that is the home folder keeps the home's layer, since tools must be able to write there.
      ...(holds(root, homedir())
        ? []
        : [{ source: root, target: this.projectView, access: 'read' as const }]),
      ...linked.map((folder): Mount => ({ source: folder, target: this.viewOf(folder), access: 'layer' })),
      ...[this.sandbox, scratch].map((folder) => inPlace(folder, 'write')),
    ];
    if (this.kind === 'mounted') mounts.push({ source: this.sandbox, target: root, access: 'write' });
    mkdirSync(this.projectView, { recursive: true });
    return new Confinement(barrier, { mounts, scratch, services }, env, {
      temporary: this.temporaryFolder,
      caches: path.join(this.cacheFolder, 'tools'),
    });
  }
}
