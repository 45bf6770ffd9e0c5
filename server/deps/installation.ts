import path from 'node:path';
import { findProgram } from '../platform/programs';
import type { Project } from './project/project';

/** The folder whose `bin` holds a program on the PATH, found without running it. */
export function installationOf(project: Project, program: string): string | undefined {
  const file = findProgram(program, project.env, { isFile: (one) => project.isFile(one) });
  const real = file && project.disk.realPath(file);
  return real && path.join(real, '..', '..');
}
