import path from 'node:path';
import { isWithin } from '../../../../deps/deep/look';
import { missingOwnFile } from '../../../../deps/deep/own-files';
import type { DeepSource } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import type { Problem } from '../../../../deps/reference';
import { toPosix } from '../../../../platform/paths';
import { mappedTargets, subpathMap } from '../installed/entries';
import { installedPackage } from '../installed/packages';
import { splitSpecifier } from '../names';
import { isMocked } from '../resolve/patches';
import { providerOf, toolConfigsOver } from '../resolve/providers';
import { compilerSettings } from '../resolve/tsconfig';
import type { CodeBlock } from '../source/blocks';
import { importsIn } from '../source/scan';
import { tokenise } from '../source/tokens';

const ENDINGS = ['', '.js', '.ts', '.tsx', '.json', '.d.ts', '/index.js', '/index.ts'];
const SOURCE_EXTENSION = /\.([cm]?[jt]s|[jt]sx)$/;

/** Any extension will do, since a loader or a compiler may turn one kind of file into another. */
function exists(project: Project, stem: string): boolean {
  const name = path.posix.basename(stem);
  const near = project.list(folderOf(stem));
  return (
    project.isFolder(stem) ||
    near.some((other) => other === name || other.startsWith(`${name}.`)) ||
    ENDINGS.some((ending) => project.unsaved.has(stem + ending))
  );
}

/** The absolute paths that a relative or aliased specifier, or one into a workspace package's sources, may mean. */
function targetsOf(project: Project, folder: string, request: string): string[] {
  const { patterns, hasMergedRoots } = compilerSettings(project, folder);
  if (/^\.\.?\//.test(request))
    return hasMergedRoots ? [] : [path.resolve(project.absolute(folder), request)];
  const { name, subpath = '' } = splitSpecifier(request) ?? {};
  const installed = name ? installedPackage(project, folder, name) : undefined;
  const exported =
    installed?.isLinked &&
    !patterns.some(({ pattern }) => request.startsWith(pattern.replace(/\*.*/, ''))) &&
    subpathMap(installed);
  if (exported)
    return mappedTargets(exported, `.${subpath}`)
      .filter((target) => /(?<!\.d)\.tsx?$/.test(target))
      .map((target) => path.join(installed.folder, target));
  // The compiler goes on to packages when an alias leads nowhere.
  if (name && (!name.startsWith('@') || installed)) return [];
  return patterns.flatMap(({ pattern, targets }) => {
    const [head = '', tail] = pattern.split('*');
    if (tail !== '' || !head.endsWith('/') || !request.startsWith(head)) return [];
    // An alias for a folder that isn't here at all belongs to a build or to another checkout.
    return targets
      .filter((target) => project.isFolder(target.replace(/\*.*/, '')))
      .map((target) => target.replace('*', () => request.slice(head.length)));
  });
}

/** Imports of the project's own files that are not there. */
export function checkOwnImports(project: Project, source: DeepSource, block: CodeBlock): Problem[] {
  const folder = folderOf(source.file);
  return importsIn(tokenise(block.text, block.jsx)).flatMap(({ specifier, isGuarded }) => {
    const start = block.start + specifier.start;
    const request = specifier.text.replace(/(?<=.)[?#].*/, '');
    if (isGuarded || !isWithin(source.lines, start) || /[!*\\]/.test(request)) return [];
    const stems = targetsOf(project, folder, request).map((target) =>
      toPosix(path.relative(project.root, target)).replace(SOURCE_EXTENSION, ''),
    );
    if (stems.length === 0 || stems.some((stem) => exists(project, stem))) return [];
    const lineStart = source.text.lastIndexOf('\n', start);
    const around = source.text.slice(source.text.lastIndexOf('\n', lineStart - 1) + 1, start);
    const isProvided =
      /@ts-(ignore|expect-error)|no-unresolved|throws?\b|rejects\b|expect\(/.test(around) ||
      isMocked({ source, request }) ||
      toolConfigsOver(project, folder).some((file) => project.read(file)?.includes(request)) ||
      providerOf(project, folder, request)?.endsWith('.d.ts');
    if (isProvided) return [];
    const [head, extension] = [request.replace(/[^/]*$/, ''), SOURCE_EXTENSION.exec(request)?.[0] ?? ''];
    const known = project
      .list(folderOf(stems[0] ?? ''))
      .map((name) => head + name.replace(SOURCE_EXTENSION, extension))
      .filter((other) => Math.abs(other.length - request.length) < 2);
    const typed = { start, end: start + request.length, text: request };
    const wanted = { importer: source.file, name: request, stems, endings: ENDINGS, known };
    return missingOwnFile(project, typed, wanted) ?? [];
  });
}
