import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { statsOf } from '../files';
import { escapeRegExp } from '../text';
import { listeningPorts, listeningSockets } from './listeners';
import { toolFolders } from './namespaces';
import { inPlace, sharesNetwork, type Barrier, type BarrierRules } from './rules';
import { shadowFolder } from './shadow';
import { takeRefusals } from './supervisor';

/** The folders of a home in which programs expect to make folders of their own. */
const SHARED_FOLDER =
  /^(\.cache|\.config|\.local(\/(share|state))?|Library(\/(Caches|Application Support|Logs))?)$/;

/** The barrier around one run, with the places for temporary files and caches that the run needs behind it. */
export class Confinement {
  readonly rules: BarrierRules;

  /** Changes `env` so that it names those places. `caches` is a folder that outlasts the run. */
  constructor(
    readonly barrier: Barrier,
    rules: BarrierRules,
    private readonly env: NodeJS.ProcessEnv,
    private readonly caches: string,
  ) {
    this.rules = { ...rules, mounts: [...(barrier.hasMounts ? toolFolders(env) : []), ...rules.mounts] };
    if (barrier.hasMounts) return;
    const [home, temporary] = [path.join(rules.scratch, 'home'), path.join(rules.scratch, 'tmp')];
    shadowFolder(env.HOME ?? homedir(), home, { opened: SHARED_FOLDER });
    mkdirSync(temporary, { recursive: true });
    Object.assign(env, { HOME: home, TMPDIR: temporary });
  }

  /** Whether the run may leave something behind in a service, and so needs time to clean up when it is ended. */
  get usesServices(): boolean {
    const { services } = this.rules;
    return sharesNetwork(services) || services.sockets.length > 0;
  }

  /**
   * Returns a folder for a tool's cache, whose contents the sandbox keeps for its later runs. Where the barrier has
   * mounts, that is the tool's `usual` folder under a layer, so the run also finds what the user's own runs left there.
   */
  keepCache(name: string, usual?: string): string {
    const own = path.join(this.caches, name);
    if (this.barrier.hasMounts && usual && statsOf(usual)?.isDirectory()) {
      this.rules.mounts.push({ ...inPlace(realpathSync.native(usual), 'layer'), keptIn: `${own}-layer` });
      return usual;
    }
    mkdirSync(own, { recursive: true, mode: 0o700 });
    this.rules.mounts.push(inPlace(own, 'write'));
    return own;
  }

  /** Keeps the cache of a tool that looks for it by this name in the temporary folder. */
  keepTemporaryCache(name: string): void {
    const usual = path.join(this.env.TMPDIR ?? '/tmp', name);
    if (!this.barrier.hasMounts) {
      if (!statsOf(usual)) symlinkSync(this.keepCache(name), usual);
    } else if (statsOf(usual)) this.keepCache(name, usual);
  }

  /**
   * The addresses that the run tried since the last call, and was refused. A barrier that does not see connections
   * names the listening addresses that the run's output mentions.
   */
  takeRefusals(output: string): string[] {
    if (this.barrier.isSupervised) return takeRefusals(this.rules);
    const { hosts, sockets } = this.rules.services;
    const isMentioned = (pattern: string): boolean => new RegExp(`${pattern}(?![\\w.-]?\\w)`).test(output);
    return [
      ...listeningPorts()
        .filter((port) => !hosts.some((host) => (host.port ?? port) === port))
        .filter((port) =>
          isMentioned(String.raw`(localhost|127\.0\.0\.1|::1)\W+(\(.*\), )?(port\W+)?${port}`),
        )
        .map((port) => `127.0.0.1:${port}`),
      ...listeningSockets().filter((file) => !sockets.includes(file) && isMentioned(escapeRegExp(file))),
    ];
  }
}
