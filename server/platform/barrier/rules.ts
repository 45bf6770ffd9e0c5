import { homedir } from 'node:os';
import path from 'node:path';
import { statsOf } from '../files';

/** A folder or file as a run sees it. Paths are absolute and real. */
export interface Mount {
  source: string;
  /** Where it appears. Only Linux can show it anywhere but at `source`. */
  target: string;
  isWritable: boolean;
}

/** What a run may change. */
export interface BarrierRules {
  /** A later one lies over an earlier one. */
  mounts: Mount[];
  /** Also denies the network, and every write outside the writable mounts. `scratch` is an empty folder among those. */
  isolation?: { scratch: string };
}

/** A run that prints this and exits with `SET_UP_STATUS` never started. */
export const SET_UP_FAILED = 'The barrier around the replay could not be set up';
export const SET_UP_STATUS = 125;

export const inPlace = (folder: string, isWritable: boolean): Mount => ({
  source: folder,
  target: folder,
  isWritable,
});

/** Compilers and package managers fail without their caches, so an isolated run with no throw-away layer may write there. */
export const toolCaches = (): string[] =>
  ['.cache', '.npm', 'Library/Caches']
    .map((name) => path.join(homedir(), name))
    .filter((folder) => statsOf(folder)?.isDirectory());
