import path from 'node:path';
import { assetPath, cacheDirectory } from '../platform/paths';
import { shortHash } from '../platform/text';
import type { Finding } from '../protocol/findings';
import { log } from '../platform/log';
import type { Trace } from './project/disk';
import type { Project } from './project/project';
import { readStored, store } from './stored';

const VERSION = 1;
/** A shell changes these at every command, and no package manager reads them. */
const RESTLESS_VARIABLES = /^(_|OLDPWD|SHLVL)$/;

type CachedFile = [stamp: string, findings: Finding[]];

interface Stored {
  /** A hash of the list of files, the variables, the settings and the program itself. */
  premises: string;
  /** When the first registry answer behind the entries expires; `null` if there is none. */
  freshUntil: number | null;
  trace: Trace;
  entries: [file: string, entry: CachedFile][];
}

/**
 * The findings of an earlier process, for files that have not changed since. They are dropped all at once when anything
 * else that any check looked at has changed: a manifest, an installed file, a folder's names, a variable, the commit.
 */
export class ScanCache {
  private readonly file: string;
  private readonly premises: string;
  private entries = new Map<string, CachedFile>();
  private freshUntil = Infinity;
  private isChanged = false;

  /** `folder` is the one being checked, and `settings` all that findings depend on besides `project`. */
  constructor(
    private readonly project: Project,
    folder: string,
    settings: unknown,
  ) {
    const { env, files, disk } = project;
    const variables = Object.entries(env).filter(([name]) => !RESTLESS_VARIABLES.test(name));
    const program = [process.version, process.execPath, disk.stamp(disk.stat(assetPath('program.cjs')))];
    this.file = path.join(cacheDirectory(env), 'scans', `${shortHash(folder)}.json`);
    this.premises = shortHash(JSON.stringify([program, settings, variables.sort(), files]));

    const stored = readStored<Stored>(this.file, VERSION);
    if (stored?.premises !== this.premises) return;
    const freshUntil = stored.freshUntil ?? Infinity;
    if (Date.now() >= freshUntil || !disk.matches(stored.trace)) return;
    this.entries = new Map(stored.entries);
    this.freshUntil = freshUntil;
    log('deps', `The last scan still holds for ${this.entries.size} files, unless they changed.`);
  }

  get(file: string, stamp: string): Finding[] | undefined {
    const entry = this.entries.get(file);
    return entry?.[0] === stamp ? entry[1] : undefined;
  }

  /** An error or a warning is always found afresh. */
  set(file: string, stamp: string, findings: Finding[]): void {
    if (findings.some(({ severity }) => severity !== 'information')) return;
    this.entries.set(file, [stamp, findings]);
    this.isChanged = true;
  }

  save(): void {
    const freshUntil = Math.min(this.freshUntil, this.project.registries.freshUntil);
    if (!this.isChanged || freshUntil <= Date.now()) return;
    const stored: Stored = {
      premises: this.premises,
      freshUntil: freshUntil === Infinity ? null : freshUntil,
      trace: this.project.disk.trace(),
      entries: [...this.entries],
    };
    store(this.file, VERSION, stored);
  }
}
