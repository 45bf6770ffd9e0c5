import { didYouMean, intendedMembers, nearNames } from '../../../../deps/judge/near-names';
import type { Project } from '../../../../deps/project/project';
import { problem, type Problem } from '../../../../deps/reference';
import type { PythonToken } from '../../formats/statements';
import type { PythonFileContext } from './declarations';

/**
 * What a name below a module is: a `module` to go on into, something `other` that can't be followed or denied,
 * `gone` from current releases, or provably missing, with the names that are there.
 */
export type MemberStep = 'module' | 'other' | 'gone' | { known: string[] };

/** The standard library or an installed package. */
export interface PythonLibrary {
  /** How a sentence begins that speaks of one of its modules. */
  describe(dotted: string[]): string;
  /** `isImport` says that the name stands in an import's dotted path, and so must be a submodule. */
  step(dotted: string[], name: string, isImport: boolean): MemberStep;
  /** A sentence on the module that does have a name, or nothing. */
  whereToImport?(name: string): string;
}

/** Names below a top-level module. Only those with a token are reported. */
export interface Descent {
  top: string;
  names: { text: string; token?: PythonToken; isImport: boolean }[];
}

/** Attributes that code sets, patches or tests for, as in `sys.flag = 1` and `hasattr(os, "fork")`. */
function readTouched(text: string): { set: string[]; tested: string[] } {
  const namesOf = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = '']) => name);
  return {
    set: [
      // In `price: decimal.Money = 0` the dotted name is a type, and is not what is set.
      ...namesOf(
        /(?<!self|cls)\.(\w+) *(?::[^=\n]+)?=(?!=)(?<!(?:^|[(,]) *(?!else|try|except|finally)\w+: *[\w.]+ *=)/gm,
      ),
      ...namesOf(/setattr\([^,()]+,\s*["'](\w+)["']/g),
    ],
    tested: namesOf(
      /(?:[gs]etattr|hasattr|patch(?:\.object)?|importorskip|find_spec)\((?:[^,()]+,)?\s*["'](?:\w+\.)*(\w+)["']/g,
    ),
  };
}

function setAnywhere(project: Project): Set<string> {
  const sources = project.files.filter((file) => file.endsWith('.py'));
  return new Set(sources.flatMap((file) => project.parsed(file, readTouched)?.set ?? []));
}

/** Whether the code shows that it knows the name may not be there. */
export function isTestedFor({ code }: PythonFileContext, name: string): boolean {
  return readTouched(code).tested.includes(name);
}

function isPatchedIn(site: PythonFileContext, name: string): boolean {
  return readTouched(site.code).set.includes(name) || site.project.memo(setAnywhere).has(name);
}

/** The first name on the way down that the library lacks or has lost. */
export function checkDescent(
  site: PythonFileContext,
  library: PythonLibrary,
  { top, names }: Descent,
): Problem | undefined {
  const dotted = [top];
  for (const { text, token, isImport } of names) {
    const step = library.step(dotted, text, isImport);
    const whole = [...dotted, text].join('.');
    if (step === 'module') {
      dotted.push(text);
      continue;
    }
    if (step === 'other' || !token || isTestedFor(site, text) || (!isImport && isPatchedIn(site, text)))
      return undefined;
    if (step === 'gone')
      return problem(
        token,
        'removed',
        whole,
        `"${whole}" is gone from the standard library in current releases of Python.`,
      );
    const home = (!isImport && library.whereToImport?.(text)) || '';
    const known = home ? [] : step.known.filter((name) => !name.startsWith('_'));
    const suggestions = (isImport ? nearNames : intendedMembers)(text, known);
    const lack = isImport ? `has no module "${whole}"` : `has no member "${text}"`;
    const message = `${library.describe(dotted)} ${lack}.${home}${didYouMean(suggestions)}`;
    return problem(token, isImport ? 'missing-module' : 'missing-symbol', isImport ? whole : text, message, {
      suggestions,
    });
  }
  return undefined;
}
