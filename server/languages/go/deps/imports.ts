import type { SourceText } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import type { Problem, Reference } from '../../../deps/reference';
import { lacking } from '../../../deps/lacking';
import { buildAt } from './build';
import { resolvePackage, type GoFileContext } from './packages';
import { hasHost, isImportPath } from './paths';
import { localNameOf, scanSource, selections, type GoImport } from './source';
import { isForOtherLibrary, standardExports, unlessNewer } from './standard';

/** The names that the code takes from a standard package, and that the table lacks. */
function missingMembers(site: GoFileContext, code: string, imported: GoImport): Problem[] {
  const known = standardExports(imported.name);
  const local = localNameOf(imported);
  if (!known || local === '_' || local === '.') return [];
  return selections(code, local, site.isSnippet)
    .filter(({ name }) => !known.has(name))
    .map(({ name: typed, ...range }) => {
      const [name, message] = [`${imported.name}.${typed}`, `"${imported.name}" has no ${local}.${typed}.`];
      const found = lacking({ ...range, kind: 'missing-symbol', name, message, typed, known });
      return unlessNewer(found, site.project, site.build);
    });
}

export function checkSource({ file, text, isSnippet }: SourceText, project: Project): Reference[] {
  const { code, imports, generators } = scanSource(text);
  const site = { project, build: buildAt(project, folderOf(file)), isSnippet };
  const isForeign = isForOtherLibrary(file, text);
  // A document may show two imports of one name, as before and after.
  const isAlone = (one: GoImport): boolean =>
    imports.every((other) => other === one || localNameOf(other) !== localNameOf(one));
  const checks = imports
    .filter(({ name }) => isImportPath(name) && (hasHost(name) || !isForeign))
    .flatMap((one) => [resolvePackage(site, one) ?? [], isAlone(one) ? missingMembers(site, code, one) : []]);
  return [...checks.flat(), ...generators];
}
