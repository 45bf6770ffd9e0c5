import type { SourceText } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import { lacking, type Problem, type Reference } from '../../../deps/reference';
import { intendedMembers } from '../../../deps/judge/near-names';
import { buildAt, type GoFileContext } from './build';
import { resolvePackage } from './packages';
import { hasHost, isImportPath } from './paths';
import { localNameOf, scanSource, selections, type GoImport } from './source';
import { isForOtherLibrary, standardTable, unlessNewer } from './standard';
import { checkManifest } from './manifest';

export { checkCommand } from './commands';

/** The names that the code takes from a standard package, and that the table lacks. */
function missingMembers(site: GoFileContext, code: string, imported: GoImport): Problem[] {
  const { packages } = standardTable();
  const [known, local] = [packages.get(imported.name), localNameOf(imported)];
  if (!known?.size || local === '_' || local === '.') return [];
  return selections(code, local, site.isSnippet)
    .filter(({ text }) => !known.has(text))
    .map((typed) => {
      const message = `"${imported.name}" has no ${local}.${typed.text}.`;
      // `rand.Intn` of math/rand/v2 is a slip for `IntN`, though math/rand has it.
      const others = intendedMembers(typed.text, known).length > 0 ? [] : [...packages.keys()];
      // A namesake below another top-level package, such as in go/ast, is something else.
      const isNear = (other: string): boolean =>
        !other.includes('/') || other.split('/')[0] === imported.name.split('/')[0];
      const homes = others.filter((other) => isNear(other) && packages.get(other)?.has(typed.text));
      const found = lacking('missing-symbol', typed, message, known, {
        name: `${imported.name}.${typed.text}`,
        homes,
      });
      return unlessNewer(found, site.project, site.build);
    });
}

function checkSource({ file, text, isSnippet }: SourceText, project: Project): Reference[] {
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

export function check(source: SourceText, project: Project): Reference[] {
  return source.file.endsWith('.go') ? checkSource(source, project) : checkManifest(source, project);
}
