import path from 'node:path';
import type { SourceText } from '../../../deps/ecosystem';
import type { Project } from '../../../deps/project/project';
import type { Reference } from '../../../deps/reference';
import { checkCatalogs, checkImportMap, checkPackageJson } from './manifest/check';
import { checkImports } from './resolve/imports';

export { checkCommand } from './commands';

export function check(source: SourceText, project: Project): Reference[] | Promise<Reference[]> {
  const name = path.posix.basename(source.file);
  if (name === 'package.json') return checkPackageJson(source, project);
  if (/\.jsonc?$/.test(name)) return checkImportMap(source, project);
  return /\.ya?ml$/.test(name) ? checkCatalogs(source, project) : checkImports(source, project);
}
