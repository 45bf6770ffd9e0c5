import path from 'node:path';
import type { Project } from './project/project';

/** The folder whose `bin` holds a program on the PATH, found without running it. */
export function installationOf(project: Project, program: string): string | undefined {
  const file = (project.env.PATH ?? project.env.Path ?? '')
    .split(path.delimiter)
    .flatMap((folder) => [program, `${program}.exe`].map((name) => path.join(folder, name)))
    .find((candidate) => path.isAbsolute(candidate) && project.isFile(candidate));
  const real = file && project.disk.realPath(file);
  return real && path.join(real, '..', '..');
}
