import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { statsOf, entriesIn } from '../files';
import { relativeInside } from '../paths';
import { escapeRegExp, shortHash } from '../text';
import { listeningPorts, listeningSockets } from './listeners';
import { toolFolders } from './namespaces';
import { inPlace, sharesNetwork, type Barrier, type BarrierRules, type Mount } from './rules';
import { shadowFolder } from './shadow';
import { takeRefusals } from './supervisor';

/** The folders of a home in which programs expect to make folders of their own. */
const SHARED_FOLDER =
  /^(\.cache|\.config|\.local(\/(share|state))?|Library(\/(Caches|Application Support|Logs))?)$/;

/** Folders of the sandbox that outlast one run. */
export interface ConfinementPlaces {
  /** Takes the temporary files of all the runs of one replay, which see each other's as the user's runs would. */
  temporary: string;
  /** Takes tools' caches, and outlasts the replay. */
  caches: string;
}

/** The barrier around one run, with the places for temporary files and caches that the run needs behind it. */
export class Confinement {
  readonly rules: BarrierRules;
  /** Those over the home folder and the temporary folders. */
  private readonly layers: Mount[] = [];

  /** Changes `env` so that it names those places. */
  constructor(
    readonly barrier: Barrier,
    rules: BarrierRules,
    private readonly env: NodeJS.ProcessEnv,
    private readonly places: ConfinementPlaces,
  ) {
    const home = env.HOME ?? homedir();
    if (barrier.hasMounts) {
      const isTemporary = (folder: string): boolean => ['/tmp', '/var/tmp', env.TMPDIR].includes(folder);
      this.layers = toolFolders(env).map((folder) => ({
        ...inPlace(folder, 'layer'),
        keptIn: path.join(
          isTemporary(folder) ? places.temporary : rules.scratch,
          `layer-${shortHash(folder)}`,
        ),
      }));
      this.rules = { ...rules, mounts: [...this.layers, ...rules.mounts] };
      return;
    }
    Object.assign(env, { HOME: path.join(rules.scratch, 'home'), TMPDIR: places.temporary });
    shadowFolder(home, path.join(rules.scratch, 'home'), { opened: SHARED_FOLDER });
    mkdirSync(places.temporary, { recursive: true, mode: 0o700 });
    this.rules = { ...rules, mounts: [...rules.mounts, inPlace(places.temporary, 'write')] };
  }

  /** The user's own files (absolute) that changed after `time`, and that runs have written to in a layer. */
  filesWrittenSince(time: number): string[] {
    const writtenIn = (layer: string, folder: string): string[] =>
      entriesIn(layer).flatMap((entry) => {
        const file = path.join(folder, entry.name);
        const stats = statsOf(file);
        if (stats?.isDirectory()) return writtenIn(path.join(layer, entry.name), file);
        return stats?.isFile() && stats.mtimeMs >= time ? file : [];
      });
    return this.layers.flatMap(({ source, keptIn }) =>
      keptIn ? writtenIn(path.join(keptIn, 'upper'), source) : [],
    );
  }

  /** Hides these files (absolute) from the run, along with all that earlier runs wrote to a layer. */
  startWithout(files: string[]): void {
    for (const layer of this.layers) {
      layer.keptIn = undefined;
      layer.without = files.flatMap((file) => relativeInside(layer.source, file) ?? []);
    }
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
    const own = path.join(this.places.caches, name);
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
      const own = this.keepCache(name);
      if (!statsOf(usual)) symlinkSync(own, usual);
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
