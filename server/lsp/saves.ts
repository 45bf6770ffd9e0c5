import { currentCode } from '../checks/code-state';
import type { EndedRun } from '../checks/service';
import { isAutomatic } from '../checks/settings';
import { grantedAddresses } from '../project/access';
import type { OpenProject } from './project';
import type { Projects } from './projects';
import type { EditorSession } from './session';

/** People and agents save several files in a row. */
const SAVES_SETTLE_MS = 1000;
const NO_VERDICT = "A watcher's tests get no verdict while it runs, because";
const NO_COMMAND =
  'Nothing is replayed on save, because no test command was found. Set "command" in probative.json.';

/** A test runner in watch mode. */
interface Watcher {
  project: OpenProject;
  run: EndedRun;
  ended: AbortSignal;
}

/**
 * Records a check each time the saved code changes: the command of a watcher, which never ends by itself, or the
 * project's test command if the user has turned on replay on save.
 */
export class ReplaysOnSave {
  readonly filesChanged: () => void;
  private watchers: Watcher[] = [];
  /** The state of the code that was last recorded for each watcher or project. */
  private readonly recorded = new WeakMap<Watcher | OpenProject, string>();

  constructor(
    private readonly session: EditorSession,
    private readonly projects: Projects,
  ) {
    const recordSoon = session.work.batched(SAVES_SETTLE_MS, () => this.record());
    this.filesChanged = () => (this.watchers.length > 0 || session.options.replayOnSave) && recordSoon();
  }

  follow(watcher: Watcher): void {
    this.watchers.push(watcher);
    this.filesChanged();
  }

  private async isNewCode(
    { service, repository }: OpenProject,
    owner: Watcher | OpenProject,
  ): Promise<boolean> {
    if (!isAutomatic(repository)) return false;
    const { code } = await currentCode(service.newStore());
    return this.recorded.get(owner) !== code && Boolean(this.recorded.set(owner, code));
  }

  private async record(): Promise<void> {
    this.watchers = this.watchers.filter(({ ended }) => !ended.aborted);
    for (const watcher of this.watchers) {
      const { project, run } = watcher;
      if (run.doubt)
        this.session.showOnce(`${NO_VERDICT} VS Code could not confirm that you typed its command.`);
      else if (grantedAddresses(project.repository).length > 0)
        this.session.showOnce(`${NO_VERDICT} a replay could use a granted service too.`);
      else if (await this.isNewCode(project, watcher)) await project.record(run);
    }
    for (const project of this.session.options.replayOnSave ? await this.projects.all() : []) {
      if (this.watchers.some((each) => each.project === project)) continue;
      const line = await project.testCommand();
      if (!line) this.session.showOnce(NO_COMMAND);
      else if (await this.isNewCode(project, project))
        await project.record({ ...(await project.runAtRoot(line)), source: 'save' });
    }
  }
}
