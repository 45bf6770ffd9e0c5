// What is remembered of each file that was connected, so that a disconnect gives its bytes back. No setting is copied.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { namesIn, parseJson, readText } from '../../platform/files';
import { shortHash } from '../../platform/text';
import type { FileEdit } from './file-edits';
import { launcherPath, type Host } from '../../platform/launcher-script';
import type { Skeleton } from './settings';

const VERSION = 1;

export interface ConnectionRecord {
  file: string;
  /** The nearest folder that was there already. */
  within: string;
  skeleton?: Skeleton;
}

const recordsFolder = (host: Host): string => path.join(path.dirname(launcherPath(host)), 'connections');
const recordFile = (file: string, host: Host): string =>
  path.join(recordsFolder(host), `${shortHash(file)}.json`);

function recordIn(file: string): ConnectionRecord | undefined {
  const stored = parseJson(readText(file)) as (ConnectionRecord & { v: number }) | undefined;
  return stored?.v === VERSION ? stored : undefined;
}

export const recordOf = (file: string, host: Host): ConnectionRecord | undefined =>
  recordIn(recordFile(file, host));

export const connectedFiles = (host: Host): string[] =>
  namesIn(recordsFolder(host)).flatMap((name) => recordIn(path.join(recordsFolder(host), name))?.file ?? []);

function nearestFolder(file: string): string {
  const folder = path.dirname(file);
  return existsSync(folder) || folder === file ? folder : nearestFolder(folder);
}

export function remembering(file: string, skeleton: Skeleton | undefined, host: Host): FileEdit {
  const after = JSON.stringify({ v: VERSION, file, within: nearestFolder(file), skeleton });
  return { ...forgetting(file, host), after };
}

export function forgetting(file: string, host: Host): FileEdit {
  return { file: recordFile(file, host), before: readText(recordFile(file, host)) };
}
