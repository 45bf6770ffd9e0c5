// A process of its own that makes a project's first sandbox, while the user's tests are still running.
import { LANGUAGES } from '../languages';
import { prepareReplay, type ReplayRequest } from '../lab/prepare';
import { ProjectCache } from '../lab/sandbox/project-cache';
import { Sandbox } from '../lab/sandbox/sandbox';
import { changesProduction } from '../change/split';
import { withheldWithoutBarrier } from './settings';

export interface WarmingJob extends Pick<ReplayRequest, 'repository' | 'command' | 'cwd'> {
  /** An agent runs the tests before it changes anything, and will want a replay. A person may never. */
  expectsChange: boolean;
}

export async function makeSandbox({ expectsChange, ...request }: WarmingJob): Promise<void> {
  if (await withheldWithoutBarrier(request.repository, 'tests')) return;
  const replay = await prepareReplay({ ...request, languages: LANGUAGES, base: 'HEAD' });
  if (expectsChange || replay.split.some(changesProduction)) {
    const sandbox = await Sandbox.open(replay, ProjectCache.of(request.repository.root), () =>
      process.exit(),
    );
    try {
      if (sandbox.isCold) await sandbox.checkOut(replay.candidate, new Set(), new Set());
    } finally {
      await sandbox.close();
    }
  }
}
