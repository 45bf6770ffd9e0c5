import type { Change } from '../../../change/tree';
import type { Failure, Missing } from '../../../lab/language';
import { hiddenNewName, mentions, newExportBehind } from './new-names';
import { failsTypeAssertion } from './type-tests';

export const MISSING_EXPORT =
  /(?:does not provide an export named|Named export|Export named|has no exported member(?: named)?|No matching export in \S+ for import) ['"]([\w$]+)['"]|No "([\w$]+)" export is defined/;
export const MISSING_MODULE =
  /(?:Cannot find (?:module|package)|Module not found(?= ")|Failed to (?:load url|resolve import)|Could not (?:resolve|locate module)|Missing) (?:\\?['"])?([^\s'"]*[^\s'"\\])['"]?(?<!Missing \S+)/;
const UNEXPORTED_PATH =
  /(?:Package subpath|Missing) ['"](\.\/[^'"]+)['"] (?:is not defined|specifier)|Package import specifier "([^"]+)" is not defined/;
const NOT_DEFINED = /ReferenceError: ([\w$]+) is not defined/;
const NOT_CALLABLE =
  /([\w$]+)\)? is not a (?:function|constructor)|Property [`']?([\w$]+)[`']? does not exist|The property "([\w$]+)" is not defined on the object/;
const TYPE_ERROR =
  /^\s*(\S+?)[(:]\d+[,:]\d+\)?:? (?:- )?error TS(2305|2307|2322|2339|2345|2353|2551|2554|2614|2724|2769)/m;
const TOO_MANY_ARGUMENTS = /^TypeCheckError: Expected [\d-]+ (type )?arguments, but got/;

/** The part of a specifier that a file's path would end in. Output folders and aliases are not in the source's path. */
export function moduleEnding(specifier: string): string {
  const parts = specifier
    .replace(/\.[cm]?[jt]sx?$|\.json$|\/$/, '')
    .replace(/\/index$/, '')
    .split('/');
  return parts.at(-1) ?? specifier;
}

function missingModule(message: string, change: Change): Missing | undefined {
  const subpath = UNEXPORTED_PATH.exec(message);
  if (subpath && change.production.some((file) => file.endsWith('package.json')))
    return { kind: 'api', name: subpath[1] ?? subpath[2] };
  const specifier = MISSING_MODULE.exec(message)?.[1];
  return specifier === undefined
    ? undefined
    : { kind: 'module', path: moduleEnding(specifier), shown: specifier };
}

/** The first file of the project in a stack trace. */
function originOf(message: string, change: Change): string | undefined {
  const frames = [...message.matchAll(/^\s+(?:at|❯) (?:.*[( ])?([^\s():]+):\d+:\d+\)?$/gm)].map(
    (frame) => frame[1] ?? '',
  );
  return frames.find((file) => change.base.files.has(file));
}

export async function explain(failure: Failure, change: Change): Promise<Missing | undefined> {
  const { message, file, source } = failure;
  if (await failsTypeAssertion(failure, change)) return { kind: 'nothing' };
  const hidden = await hiddenNewName(failure, change);
  if (hidden) return { kind: 'api', name: hidden };
  const origin = originOf(message, change);
  const isProductionFault = origin !== undefined && change.production.includes(origin);
  const named = MISSING_EXPORT.exec(message);
  // A broken import inside production code is a bug of the base, not an API that the test waits for.
  const importer =
    /^(\S+):\d+\n/.exec(message)?.[1] ??
    /imported from '?([^\s']+)|Require stack:\n- (\S+)|' from '([^']+)'/
      .exec(message)
      ?.slice(1)
      .find(Boolean);
  const isProductionImport = importer !== undefined && change.production.includes(importer);
  if (named && !isProductionImport) return { kind: 'api', name: named[1] ?? named[2] };
  const module = missingModule(message, change);
  if (
    module &&
    !(isProductionImport && /^(\.|\w+\/.*\.\w+$)/.test(module.kind === 'module' ? module.shown : ''))
  )
    return module;
  const compiled = TYPE_ERROR.exec(message)?.[1];
  if (compiled !== undefined && !change.production.some((each) => each.endsWith(compiled)))
    return { kind: 'api' };
  if (TOO_MANY_ARGUMENTS.test(message)) return { kind: 'api' };

  const wanted = await newExportBehind(failure, change);
  if (wanted) return { kind: 'api', name: wanted };
  // A test inside a source file reaches a new function without importing it.
  const undeclared = change.production.includes(file) ? NOT_DEFINED.exec(message)?.[1] : undefined;
  if (undeclared !== undefined && mentions(source ?? '', undeclared))
    return { kind: 'name', name: undeclared };
  const name = NOT_CALLABLE.exec(message)?.slice(1).find(Boolean);
  return name !== undefined && !isProductionFault ? { kind: 'name', name } : undefined;
}
