import { escapeRegExp } from '../../../../platform/text';
import { cached, type Project } from '../../../../deps/project/project';
import { LOCK_READERS, type Lock } from '../../formats/lockfiles';

/** The lockfiles that govern a folder, nearest first. */
export const locksOver = cached((project, folder: string): (Lock & { file: string })[] =>
  project.inAndAbove(folder, ...Object.keys(LOCK_READERS)).flatMap((file) => {
    const reader = LOCK_READERS[file.slice(file.lastIndexOf('/') + 1)];
    const lock = reader && project.parsed(file, reader);
    return lock ? [{ ...lock, file }] : [];
  }),
);

/** The host that the nearest lockfile took a package from, where it records one. */
export function lockedHost(project: Project, folder: string, name: string): string | undefined {
  const file = locksOver(project, folder).find(({ versions }) => versions.has(name))?.file;
  const tarball = new RegExp(
    `https?://(?:[^/@\\s]*@)?([^/\\s"]+)(?:/[^\\s"@]*)?/${escapeRegExp(name).replace('/', '(?:/|%2[fF])')}/(?:-|\\d)`,
  );
  return file && tarball.exec(project.read(file) ?? '')?.[1];
}
