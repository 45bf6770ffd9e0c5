import type { Change } from '../../../change/tree';
import type { Failure, Missing } from '../../../lab/language';
import type { TestIdentity } from '../../../lab/runners/runner';
import { compileErrorsIn, missingName } from './diagnostics';
import { NEEDS_NEW_CODE } from './unblock';

const STUBBED = new RegExp(`LinkageError: ${NEEDS_NEW_CODE}(.*)`);
const NOT_CACHED = /in offline mode|No cached version|Could not resolve (all )?(dependencies|files)/;
const REFLECTED = /(?:NoSuch(?:Method|Field)|ClassNotFound)Exception: (?:[\w$]+\.)*([\w$]+)/;
const UNKNOWN_MODULE =
  /Could not find the selected project in the reactor: (\S+)|project '([^']+)' not found in/;

export function explain({ message, file, source = '' }: Failure, change: Change): Missing | undefined {
  const errors = compileErrorsIn(message);
  const isProduction = (each: string): boolean =>
    change.production.includes(each) || /(^|\/)src\/main\//.test(each);
  // A base whose own code does not compile has a bug like any other.
  if (errors.length > 0 && !errors.some((error) => isProduction(error.file))) {
    const names = [...errors.filter((error) => error.file === file), ...errors].flatMap(
      (error) => missingName(error) ?? [],
    );
    return {
      kind: 'api',
      name: names.find((name) => source.includes(name.split(' ').at(-1) ?? name)) ?? names[0],
    };
  }
  const name = STUBBED.exec(message)?.[1] ?? UNKNOWN_MODULE.exec(message)?.slice(1).find(Boolean);
  if (name) return { kind: 'api', name };
  if (NOT_CACHED.test(message) && /BUILD FAIL/.test(message)) {
    const cause =
      'it needs a dependency that is not on this machine, and a replay downloads nothing. Build the code from before the change once yourself, and replay';
    return { kind: 'environment', cause };
  }
  const reflected = REFLECTED.exec(message)?.[1];
  return reflected ? { kind: 'name', name: reflected } : undefined;
}

/** The base does not build a module that the change adds, so it never reports that module's tests. */
export function newHomeOf({ file }: TestIdentity, { base, candidate }: Change): string | undefined {
  const module = /^(.+?)\/src\//.exec(file)?.[1];
  const [before, after] = [base, candidate].map(({ files }) =>
    [...files.keys()].some((each) => each.startsWith(`${module}/src/main/`)),
  );
  return module && after && !before ? `the module ${module}` : undefined;
}
