import { cached } from '../../../../deps/project/project';
import { readPipfileLock, readTomlLock, type Versions } from '../../formats/lockfiles';

/** The lockfiles in `folder` and above it, nearest first. */
export const locksOver = cached((project, folder: string): { file: string; versions: Versions }[] =>
  project
    .inAndAbove(folder, 'uv.lock', 'poetry.lock', 'pdm.lock', 'pylock.toml', 'Pipfile.lock')
    .map((file) => ({
      file,
      versions:
        project.parsed(file, file.endsWith('Pipfile.lock') ? readPipfileLock : readTomlLock) ??
        new Map<string, string[]>(),
    })),
);
