import { assemblyOf, hasWord } from '../../../../deps/deep/package-code';
import type { Project } from '../../../../deps/project/project';
import { outlineOf } from './outline';
import { findDotted, findModule, modulesIn, stubOf } from './modules';
import { isGlobal, isPatch, PythonSuppliers } from './suppliers';

/** `getattr(other, name)`, `dir(other)`, `vars(other)` and `other.__dict__`, by which a module passes on another's names. */
const BORROWS = /\b(?:getattr\((\w+)[\w.]*, *\w+[,)]|(?:dir|vars)\((\w+))|\b(\w+)\.__dict__/g;

/** The packages that a module takes names from while it runs. */
function lendersOf(text: string): string[] {
  return [...text.matchAll(BORROWS)].flatMap(([, a, b, c]) => {
    const local = a ?? b ?? c;
    return new RegExp(`^\\s*(?:import|from) (?=(\\w+))(?:.*[ ,])?${local}\\b`, 'm').exec(text)?.[1] ?? [];
  });
}

/** Whether a module's `__getattr__` only compares the name with strings, as those for deprecated names do. */
function servesLiterals(hook: string, parameter: string): boolean {
  const rest = hook.replace(
    /^.*|"{3}[^]*?"{3}|#.*|raise AttributeError\([^]*|f?"[^"\n]*"|f?'[^'\n]*'/g,
    '""',
  );
  const otherUse = new RegExp(`(?<![\\w.])${parameter}\\b(?! == ""| in [({[]\\s*"")`);
  return hook.includes('raise AttributeError') && !otherUse.test(rest);
}

/**
 * The names of a module that lacks this one; nothing if it may have it. A module that makes names while it runs is judged
 * only if it also declares them, in a stub, in `__all__` or by being typed, and no code of its package spells the name.
 */
export function namesOfModuleWithout(
  project: Project,
  roots: string[],
  dotted: string[],
  name: string,
): string[] | undefined {
  const known = new Set<string>();
  const tops = new Set<string>();
  const modules = new Map([[dotted.join('.'), dotted]]);
  let isStatic = true;
  for (const path of modules.values()) {
    const found = findDotted(project, roots, path);
    const stub = stubOf(project, roots, path);
    const [code, declared] = [outlineOf(project, found?.source), outlineOf(project, stub)];
    const isFirst = path === dotted;
    if (!found || ((isFirst || found.isOpaque) && !code && !declared) || declared?.names.has('__getattr__'))
      return undefined;
    const text = project.read(found.source ?? '') ?? '';
    const hook = /^( *)def __getattr__\((\w+)[^]*?(?=\n\1\S|$(?![^]))/m.exec(text);
    const isDynamic =
      code?.makesNames || (code?.isDynamic && !(hook && servesLiterals(hook[0], hook[2] ?? '')));
    if (code?.isDynamic && hasWord(hook?.[0] ?? '', name)) return undefined;
    if (isDynamic) {
      const answersAnything =
        code.names.has('__getattr__') &&
        !hook?.[0].includes('raise AttributeError') &&
        !text.includes('TYPE_CHECKING');
      const isTyped = findModule(project, roots, path[0] ?? '')?.folders.some((folder) =>
        project.list(folder).includes('py.typed'),
      );
      const isDeclared =
        declared !== undefined || ((text.includes('__all__') || (isTyped && !hook)) && !answersAnything);
      if (
        (!isDeclared && !code.isListed) ||
        (isFirst && (!isDeclared || code.hasImportHooks)) ||
        assemblyOf(name)?.test(text)
      )
        return undefined;
      for (const lender of lendersOf(text)) tops.add(lender);
    }
    isStatic &&= code !== undefined && !isDynamic;
    tops.add(path[0] ?? '');
    const submodules = found.folders.flatMap((folder) => [...modulesIn(project, folder).keys()]);
    for (const one of [...(code?.names ?? []), ...(declared?.names ?? []), ...submodules]) known.add(one);
    if (known.has(name)) return undefined;
    const home = found.folders.length > 0 ? path : path.slice(0, -1);
    for (const { level, module } of [...(code?.stars ?? []), ...(declared?.stars ?? [])]) {
      const target = [...(level === 0 ? [] : home.slice(0, home.length + 1 - level)), ...module];
      if (!modules.has(target.join('.'))) modules.set(target.join('.'), target);
    }
  }
  const suppliers = new PythonSuppliers(project, roots);
  const isSupplied =
    [...tops].some((top) => !findModule(project, roots, top)) ||
    suppliers.inPackages(tops, name, isStatic ? isPatch : isGlobal) ||
    (!isStatic && suppliers.inExtensions(tops, name)) ||
    suppliers.inPackages(suppliers.pluginsOf([...tops]), name, isPatch) ||
    suppliers.inProject(name, isPatch);
  return isSupplied ? undefined : [...known];
}
