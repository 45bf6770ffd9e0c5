import path from 'node:path';
import { readText, writeAtomically } from '../../platform/files';
import { relativeInside, toPosix } from '../../platform/paths';
import type { RunSetup } from '../runners/runner';

/** Where a path that a manifest in `folder` (absolute, the user's) names must lead for a run in the sandbox. */
export function pathForSandbox(named: string, folder: string, { root, projectRoot }: RunSetup): string {
  const target = path.resolve(folder, named);
  const inside = relativeInside(projectRoot, target);
  return toPosix(inside === undefined ? target : path.join(root, inside));
}

/**
 * Rewrites the sandbox's copy of a manifest, whose paths are the second group of `pattern`. One that leaves the project
 * would lead nowhere from the sandbox, and an absolute one would lead back to the fix.
 */
export function repointManifest(file: string, pattern: RegExp, run: RunSetup): void {
  const copy = path.join(run.root, file);
  const text = readText(copy);
  const repointed = text?.replace(pattern, (whole, before: string, named: string) => {
    const fromRoot = path.posix.join(path.posix.dirname(file), named);
    if (!path.isAbsolute(named) && !/^\.\.(\/|$)/.test(fromRoot)) return whole;
    if (relativeInside(run.root, named) !== undefined && path.isAbsolute(named)) return whole;
    return (
      before + JSON.stringify(pathForSandbox(named, path.dirname(path.join(run.projectRoot, file)), run))
    );
  });
  if (repointed !== undefined && repointed !== text) writeAtomically(copy, repointed, 0o644);
}
