import path from 'node:path';
import { filesUnder } from '../../../../deps/deep/package-code';
import type { Project } from '../../../../deps/project/project';
import { outlineOf } from './outline';
import { findDotted, findModule } from './modules';

/** Only the outermost files of a large package are searched. */
const MOST_FILES = 800;

/** The public module of the package `top` that does have this class or function, if there is just one. */
export function homesOf(project: Project, roots: string[], top: string, name: string): string[] {
  const [folder] = findModule(project, roots, top)?.folders ?? [];
  if (!folder) return [];
  const definition = new RegExp(`^(class|def|async def) ${name}\\b`, 'm');
  const files = filesUnder(project, folder, /\.py$/, MOST_FILES).filter((file) =>
    definition.test(project.skim(file) ?? ''),
  );
  // Of several namesakes, we can't tell which is meant.
  if (files.length !== 1 || !files[0]) return [];
  const dotted = [top, ...path.relative(folder, files[0]).replace(/\.py$/, '').split(path.sep)];
  const home = dotted
    .map((_, at) => dotted.slice(0, at + 1))
    .find((module) => outlineOf(project, findDotted(project, roots, module)?.source)?.names.has(name));
  return home && !home.some((part) => part.startsWith('_')) ? [home.join('.')] : [];
}
