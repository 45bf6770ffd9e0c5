import path from 'node:path';
import { foldersAbove } from '../../../../platform/paths';
import { escapeRegExp } from '../../../../platform/text';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { findModule, isNamespace } from '../installed/modules';
import type { PythonFileContext } from './declarations';

/** Code, and what a build turns into a module. */
const MODULE_SOURCE =
  /\.(py[icwx]?|pxd|ipynb|so|pyd|proto|thrift|ui|qrc|i|f(or|90)?|pyf)$|\.py[._-](in|example|sample|dist|template|tmpl|j2)$/i;
const BUILD_FILES = [
  'setup.py',
  'setup.cfg',
  'pyproject.toml',
  'Cargo.toml',
  'CMakeLists.txt',
  'meson.build',
  '.gitignore',
];
/** Names that build files give to extension modules and renamed folders, and that .gitignore gives to private modules. */
const BUILT_NAME =
  /(?:(?:Extension|extension_module|add_module|add_library|set_source)\(\s*(?:name\s*=\s*)?|(?:^(?:module-)?name|packages|py[_-]modules|package[_-]dir)\s*=\s*[[{]?\s*)["']?([\w-]+)|(\w+)\.py\b/gm;
const GENERATED = /_pb2(_grpc)?$|_(rc|ui)$|^ui_|^_?version$|^(local_settings|settings_local)$/;
/** What a document's examples call the reader's own modules. */
const EXAMPLE_MODULE =
  /^(apps?|main|models?|views?|utils?|helpers?|config|settings|src|lib|core|api|db|database|tasks|routes|routers|schemas|services?|server|client|tests?|conftest|solution|hello|demo|polls|blog|proj|mysite|(my|your|some)[a-z]+|\w+_(library|module|package|app|project))$/;

const isPackage = (project: Project, folder: string): boolean =>
  project.isFile(path.posix.join(folder, '__init__.py'));

/** The folders that are likely to be on the import path of a script in `folder`. */
export const importRoots = cached((project, folder: string): string[] =>
  foldersAbove(path.posix.join(folder, '_'))
    .flatMap((above) => [above, path.posix.join(above, 'src')])
    .filter((root) => project.isFolder(root) && (root === '' || !isPackage(project, root))),
);

/** Whether a module of the project comes before the standard and installed ones of this name. */
export function isShadowed({ project, folder }: PythonFileContext, name: string): boolean {
  const found = findModule(project, importRoots(project, folder), name);
  return found !== undefined && !isNamespace(found);
}

/** The names of the project's outermost packages, of which an installed copy may be out of date. */
export const ownPackages = cached((project): Set<string> => {
  const folders = project
    .filesNamed('__init__.py')
    .filter((file) => !project.folders.isPassedOver(file))
    .map(folderOf);
  return new Set(
    folders
      .filter((folder) => !isPackage(project, folderOf(folder)))
      .map((folder) => path.posix.basename(folder)),
  );
});

const moduleNames = cached((project): Set<string> => {
  const names = new Set([path.basename(project.root).replaceAll('-', '_')]);
  for (const file of project.files.filter((one) => MODULE_SOURCE.test(one)))
    for (const part of file.split('/'))
      names.add(part.replace(/([._-](example|sample|template))?\..*/, '')).add(part.replace(/\..*/, ''));
  return names;
});

const builtNames = cached((project): Set<string> => {
  const names = new Set<string>();
  for (const file of BUILD_FILES.flatMap((name) => project.filesNamed(name)))
    for (const [, built, ignored] of project.read(file)?.matchAll(BUILT_NAME) ?? [])
      names.add((built ?? ignored ?? '').replaceAll('-', '_'));
  return names;
});

/** Whether a build or a generator is likely to write a module of this name. */
export function isBuiltModule(project: Project, name: string): boolean {
  return GENERATED.test(name) || builtNames(project).has(name);
}

/** Whether the code names a file or folder for a module that it imports only later, as tests of importing do. */
function isWrittenByCode(name: string, code: string): boolean {
  const isNamed = new RegExp(`["'/]${name}(\\.py|/[\\w./]*)?["']`).test(code);
  return (
    isNamed &&
    /sys\.path|syspath|tmp_?(path|dir)|tempfile/.test(code) &&
    !new RegExp(`^(import|from) ${name}\\b`, 'm').test(code)
  );
}

/** Whether the project has or makes a module of this name, wherever it lies: the import path can be anything. */
export function isOwnModule({ project, folder, source, code }: PythonFileContext, name: string): boolean {
  if (isBuiltModule(project, name) || moduleNames(project).has(name)) return true;
  if (findModule(project, [folder, ...importRoots(project, folder)], name)) return true;
  const quoted = escapeRegExp(name);
  if (
    new RegExp(`modules(\\[|\\.setdefault\\()["']${quoted}["']|%%(write)?file .*\\b${quoted}\\b`).test(code)
  )
    return true;
  if (!source.isSnippet) return isWrittenByCode(quoted, code);
  return (
    EXAMPLE_MODULE.test(name) ||
    new RegExp(`(?<![\\w.-])${quoted}(\\.py\\b|/(\\w+\\.py|\\s))`).test(source.document ?? code)
  );
}

/** Whether the code puts a folder on the import path that may lie outside the project. */
export function reachesOutside({ code }: PythonFileContext): boolean {
  return /(sys\.path\.\w+|addsitedir)\(.*(environ|getenv|expanduser|home\(|argv|[(,]\s*r?["'](\/|[A-Za-z]:))/.test(
    code,
  );
}
