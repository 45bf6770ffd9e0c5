import path from 'node:path';
import { readText, writeAtomically } from '../../platform/files';
import { relativeInside, toPosix } from '../../platform/paths';
import type { RunSetup } from '../runners/runner';
import type { TextRange } from '../../formats/positions';

/** Where a path that a manifest in `folder` (absolute, the user's) names must lead for a run in the sandbox. */
export function pathForSandbox(named: string, folder: string, { root, projectRoot }: RunSetup): string {
  const target = path.resolve(folder, named);
  const inside = relativeInside(projectRoot, target);
  return toPosix(inside === undefined ? target : path.join(root, inside));
}

/** The text with each of `paths` for which `repoint` gives another, in quotes. A path's range leaves out its quotes. */
export function withPaths(
  text: string,
  paths: TextRange[],
  repoint: (named: string) => string | undefined,
): string {
  return paths.reduceRight((result, { start, end, text: named }) => {
    const [next, quote] = [repoint(named), Number(/["'`]/.test(text[start - 1] ?? ''))];
    return next === undefined
      ? result
      : result.slice(0, start - quote) + JSON.stringify(next) + result.slice(end + quote);
  }, text);
}

/**
 * Rewrites the paths in the sandbox's copy of a manifest. One that leaves the project would lead nowhere from the
 * sandbox, and an absolute one would lead back to the fix.
 */
export function repointManifest(file: string, pathsIn: (text: string) => TextRange[], run: RunSetup): void {
  const copy = path.join(run.root, file);
  const text = readText(copy) ?? '';
  const repointed = withPaths(text, pathsIn(text), (named) => {
    const staysInside = path.isAbsolute(named)
      ? relativeInside(run.root, named) !== undefined
      : !/^\.\.(\/|$)/.test(path.posix.join(path.posix.dirname(file), named));
    return staysInside
      ? undefined
      : pathForSandbox(named, path.dirname(path.join(run.projectRoot, file)), run);
  });
  if (repointed !== text) writeAtomically(copy, repointed, 0o644);
}
