import { lock, type Release } from '../platform/lock';
import { log } from '../platform/log';
import { Observations } from './observations';
import type { Replay } from './prepare';
import type { ProjectCache } from './sandbox/project-cache';
import { Sandbox } from './sandbox/sandbox';
import { servicesLock } from './services';

/** What a replay holds while it runs: its sandbox, the stored observations, and the lock on shared services. */
export class LabSession {
  readonly observations: Observations;

  private constructor(
    { redact, request, snapshot, grants, opensLoopback }: Replay,
    readonly cache: ProjectCache,
    readonly sandbox: Sandbox,
    private readonly releaseServices: Release | undefined,
  ) {
    // What a service holds is in no key, and a test's name may hold a secret.
    this.observations = new Observations(
      cache,
      ({ tests }) =>
        !grants?.length && !opensLoopback && [...tests.keys()].every((key) => redact(key) === key),
    );
    sandbox.onChangedPackages = () => this.observations.forget();
    if (request.isUnasked) return;
    // Whoever asks twice about the same code wants everything run again.
    if (cache.read<string>('last-asked', 1) === snapshot.commit) {
      this.observations.forget();
      sandbox.builds.forget();
    }
    cache.write('last-asked', 1, snapshot.commit);
  }

  /** Waits while another replay has the sandbox or the services. */
  static async open(replay: Replay, cache: ProjectCache): Promise<LabSession> {
    const { signal, onProgress, repository } = replay.request;
    const sandbox = await Sandbox.open({ ...replay, signal }, cache, () =>
      onProgress?.('Waiting for another replay of this project'),
    );
    let release: Release | undefined;
    try {
      if (replay.grants?.length || replay.opensLoopback || !replay.barrier?.hasOwnNetwork)
        release = await lock(servicesLock(repository), signal, () =>
          onProgress?.('Waiting for a replay in another work tree, which may use the same services'),
        );
      if (sandbox.isCold) onProgress?.('Copying the project into its sandbox');
      log('replay', `Protection: ${sandbox.protection.kind}, with ${replay.barrier?.name ?? 'no barrier'}`);
      return new LabSession(replay, cache, sandbox, release);
    } catch (error) {
      release?.();
      await sandbox.close().catch(() => undefined);
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.sandbox.close().catch(() => undefined);
    this.releaseServices?.();
  }
}
