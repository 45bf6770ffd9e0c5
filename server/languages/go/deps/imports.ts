import type { SourceText } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import type { Problem, Reference } from '../../../deps/reference';
import { lacking } from '../../../deps/lacking';
import { buildAt } from './build';
import { exportsOf, type Exports } from './installed';
import { resolvePackage, type GoFileContext } from './packages';
import { hasHost, isImportPath } from './paths';
import { scanSource, selections, type GoImport } from './source';
import { isForOtherLibrary, standardExports, unlessNewer } from './standard';

function missingMembers(site: GoFileContext, code: string, imported: GoImport, exported: Exports): Problem[] {
  const local = imported.alias ?? exported.packageName;
  return selections(code, local, site.isSnippet)
    .filter(({ name }) => !exported.names.has(name))
    .map((member) =>
      lacking({
        ...member,
        kind: 'missing-symbol',
        name: `${imported.name}.${member.name}`,
        message: `"${imported.name}" has no ${exported.packageName}.${member.name}.`,
        typed: member.name,
        known: exported.names,
      }),
    );
}

function checkImport(site: GoFileContext, code: string, imported: GoImport, isAlone: boolean): Reference[] {
  const { project, build } = site;
  const { reference, folder } = resolvePackage(site, imported);
  const references = reference ? [reference] : [];
  if (!isAlone || imported.alias === '_' || imported.alias === '.') return references;
  const exported = folder ? exportsOf(project, folder) : standardExports(imported.name);
  const missing = exported ? missingMembers(site, code, imported, exported) : [];
  return [...references, ...missing.map((found) => (folder ? found : unlessNewer(found, project, build)))];
}

const likelyName = ({ alias, name }: GoImport): string =>
  alias ?? name.replace(/[./]v\d+$/, '').replace(/.*[/-]/, '');

export function checkSource({ file, text, isSnippet }: SourceText, project: Project): Reference[] {
  const { code, imports, generators } = scanSource(text);
  const site = { project, build: buildAt(project, folderOf(file)), isSnippet };
  const isForeign = isForOtherLibrary(file, text);
  // A document may show two imports of one name, as before and after.
  const isAlone = (one: GoImport): boolean =>
    imports.every((other) => other === one || likelyName(other) !== likelyName(one));
  const checks = imports
    .filter(({ name }) => isImportPath(name) && (hasHost(name) || !isForeign))
    .map((one) => checkImport(site, code, one, isAlone(one)));
  return [...checks.flat(), ...generators];
}
