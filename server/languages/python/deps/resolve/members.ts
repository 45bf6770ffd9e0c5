import { lacking, problem, type Problem } from '../../../../deps/reference';
import { hasWord } from '../../../../deps/deep/package-code';
import type { PythonToken } from '../../formats/statements';
import { isPatch, ownCodeMatches } from '../installed/suppliers';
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
  /** The modules that do have a name. */
  homesOf?(name: string): string[];
}

/** Names below a top-level module. */
export interface Descent {
  /** The dotted path that they follow, which is not reported. */
  owner: string[];
  names: PythonToken[];
  /** How many of the names stand in an import's dotted path. */
  imported?: number;
}

/** Whether the code shows that it knows the name may not be there, as in `hasattr(os, "fork")`. */
export function isTestedFor({ code }: PythonFileContext, name: string): boolean {
  const test =
    /(?:[gs]etattr|hasattr|patch(?:\.object)?|importorskip|find_spec)\((?:[^,()]+,)?\s*["'](?:\w+\.)*(\w+)["']/g;
  return [...code.matchAll(test)].some(([, tested]) => tested === name);
}

/** Whether this text or another of the project sets the attribute, as in `sys.flag = 1`. */
function isPatchedIn({ project, code }: PythonFileContext, name: string): boolean {
  return hasWord(code, name, isPatch) || ownCodeMatches(project, (text) => hasWord(text, name, isPatch));
}

/** The first name on the way down that the library lacks or has lost. */
export function checkDescent(
  site: PythonFileContext,
  library: PythonLibrary,
  { owner: [top = '', ...path], names, imported = 0 }: Descent,
): Problem | undefined {
  const dotted = [top];
  for (const name of path) {
    if (library.step(dotted, name, false) !== 'module') return undefined;
    dotted.push(name);
  }
  for (const [at, token] of names.entries()) {
    const [{ text }, isImport] = [token, at < imported];
    const step = library.step(dotted, text, isImport);
    const whole = [...dotted, text].join('.');
    if (step === 'module') {
      dotted.push(text);
      continue;
    }
    if (step === 'other' || isTestedFor(site, text) || (!isImport && isPatchedIn(site, text)))
      return undefined;
    const gone = `"${whole}" is gone from the standard library in current releases of Python.`;
    if (step === 'gone') return problem(token, 'removed', whole, gone);
    const [owner, known] = [library.describe(dotted), step.known.filter((name) => !name.startsWith('_'))];
    return isImport
      ? lacking('missing-module', token, `${owner} has no module "${whole}".`, known, { name: whole })
      : lacking('missing-symbol', token, `${owner} has no member "${text}".`, known, {
          homes: library.homesOf?.(text),
        });
  }
  return undefined;
}
