import path from 'node:path';
import { missingOwnFile } from '../../../../deps/deep/own-files';
import { folderOf, type Project } from '../../../../deps/project/project';
import type { Problem } from '../../../../deps/reference';
import { outlineOf } from '../installed/outline';
import { findModule, modulesIn } from '../installed/modules';
import { importRoots, isBuiltModule } from '../resolve/own-code';
import type { PythonImport } from '../source/imports';

/** The package of the project in which an import's dotted path begins, and the rest of that path. */
function startOf(
  project: Project,
  file: string,
  { level, module }: PythonImport,
): [string, PythonImport['module']] | undefined {
  const folder = folderOf(file);
  if (level > 0) {
    const above = path.posix.join(folder, '../'.repeat(level - 1), '.').replace(/^\.$|\/$/, '');
    // A plug-in may be loaded as a part of its host's package, and reach up into that.
    return level > 1 && above === '' ? undefined : [above, module];
  }
  const found = findModule(project, importRoots(project, folder), module[0]?.text ?? '');
  const [home] = found?.source ? found.folders : [];
  // Which of two packages of one name is meant depends on the import path.
  const namesakes = project
    .filesNamed('__init__.py')
    .filter((one) => path.posix.basename(folderOf(one)) === module[0]?.text);
  return home && namesakes.length === 1 ? [home.replaceAll(path.sep, '/'), module.slice(1)] : undefined;
}

/** An import of a module that the project's own package lacks. */
export function checkOwnImport(project: Project, file: string, imported: PythonImport): Problem | undefined {
  const [start, names = []] = startOf(project, file, imported) ?? [];
  let folder = start ?? '';
  for (const token of names) {
    const { text } = token;
    const outline = outlineOf(project, path.posix.join(folder, '__init__.py'));
    if (outline?.hasImportHooks || outline?.names.has('__path__')) return undefined;
    const stem = path.posix.join(folder, text);
    if (!project.isFolder(stem)) {
      const isThere =
        project.list(folder).some((name) => name.startsWith(`${text}.`)) || project.unsaved.has(`${stem}.py`);
      // A folder without `__init__.py` may be one part of a package that is spread over several.
      const isElsewhere =
        !outline &&
        project.files.some((other) => `/${other}`.includes(`/${path.posix.basename(folder)}/${text}`));
      // A private name is often that of an extension module, which is built from other sources.
      if (
        isThere ||
        isElsewhere ||
        (text.startsWith('_') && project.files.some((other) => /\.(c|cc|cpp|pyx|rs)$/.test(other))) ||
        isBuiltModule(project, text)
      )
        return undefined;
      const name = '.'.repeat(imported.level) + imported.module.map((part) => part.text).join('.');
      const known = [...modulesIn(project, folder).keys()];
      const endings = ['.py', '/__init__.py'];
      return missingOwnFile(project, token, { importer: file, name, stems: [stem], endings, known });
    }
    folder = stem;
  }
  return undefined;
}
