import { currentCode } from '../checks/code-state';
import { isWatcher, recognise, type EndedRun } from '../checks/runs';
import { grantedAddresses } from '../project/access';
import { batched } from './batch';
import type { OpenProject } from './project';
import type { EditorSession } from './session';

/** People and agents save several files in a row. */
const SAVES_SETTLE_MS = 1500;

interface Watcher {
  project: OpenProject;
  run: EndedRun;
  ended: AbortSignal;
  /** The state of the code that was recorded last. */
  code?: string;
}

/** A runner in watch mode never ends, so its command is recorded as a check each time the saved code changes. */
export class Watchers {
  private watchers: Watcher[] = [];
  private readonly recordSoon: () => void;

  constructor(private readonly session: EditorSession) {
    this.recordSoon = batched(session.work, SAVES_SETTLE_MS, () => this.record());
  }

  /** Follows a command that has started, if it is a watcher. */
  async add(project: OpenProject, run: EndedRun, ended: AbortSignal): Promise<void> {
    const seen = await recognise(project.repository.root, run);
    if (!seen || !isWatcher(seen)) return;
    this.watchers.push({ project, run, ended });
    this.recordSoon();
  }

  filesChanged(): void {
    if (this.watchers.length > 0) this.recordSoon();
  }

  private async record(): Promise<void> {
    this.watchers = this.watchers.filter(({ ended }) => !ended.aborted);
    for (const watcher of this.watchers) {
      const { project, run } = watcher;
      const obstacle = obstacleTo(watcher);
      if (obstacle) {
        const message = `Tests in watch mode get no verdict until you quit the watcher, because ${obstacle}.`;
        this.session.tell('probative/notice', { message });
        continue;
      }
      const { code } = await currentCode(project.service.newStore());
      if (code === watcher.code || watcher.ended.aborted) continue;
      watcher.code = code;
      await project.record(run);
    }
  }
}

function obstacleTo({ project, run }: Watcher): string | undefined {
  if (run.doubt) return 'VS Code could not confirm that you typed the command';
  return grantedAddresses(project.repository).length > 0
    ? 'a replay could use a granted service at the same time as the watcher'
    : undefined;
}
