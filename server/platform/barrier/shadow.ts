// Stands in for a layer where the barrier has no mounts: a folder of links, in which a run can add files.
import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { entriesIn, statsOf } from '../files';

/** Each pattern is tried on an entry's `/` path from the source. */
interface ShadowRules {
  /** The folders that become folders of links themselves. */
  opened: RegExp;
  leftOut?: RegExp;
}

/** Fills `target` with a link to each entry of `source`. Lock files are left out, since a tool opens them for writing. */
export function shadowFolder(source: string, target: string, rules: ShadowRules, prefix = ''): void {
  mkdirSync(target, { recursive: true, mode: 0o700 });
  for (const entry of entriesIn(source)) {
    const name = prefix + entry.name;
    if (/\.(lck|lock)$/.test(name) || rules.leftOut?.test(name)) continue;
    const [from, to] = [path.join(source, entry.name), path.join(target, entry.name)];
    if (entry.isDirectory() && rules.opened.test(name)) shadowFolder(from, to, rules, `${name}/`);
    else if (!statsOf(to)) symlinkSync(from, to);
  }
}
