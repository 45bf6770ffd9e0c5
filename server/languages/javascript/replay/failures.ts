import type { Change } from '../../../change/tree';
import type { Failure, Missing } from '../../../lab/language';
import { escapeRegExp } from '../../../platform/text';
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
const CATCHES_ERRORS = /\b(toThrow\w*|toBeRejected\w*|reject(s|ed\w*)|\w*[tT]hrows\w*|catch)\b|\.throw\(/;
const ABOUT_ERROR = /throw|error|reject|exception|regular expression/i;
const NOTHING_THROWN = /did not throw|to throw an error$|Missing expected|resolved .*instead of reject/m;
const EXPORTED_NAME = [
  /\bexport\s+(?:declare\s+)?(?:async\s+)?(?:abstract\s+)?(?:const enum|function\*?|class|const|let|var|enum)\s+([\w$]+)/g,
  /\bexports\.([\w$]+)\s*=/g,
];
const EXPORT_LIST = /(?:\bexport\s*|module\.exports\s*=\s*)\{([^{}]*)\}/g;

function exportsOf(text = ''): string[] {
  const single = EXPORTED_NAME.flatMap((pattern) =>
    [...text.matchAll(pattern)].map((match) => match[1] ?? ''),
  );
  const listed = [...text.matchAll(EXPORT_LIST)].flatMap((match) => (match[1] ?? '').split(','));
  return [...single, ...listed.flatMap((entry) => /^\s*(?:[\w$]+\s+as\s+)?([\w$]+)/.exec(entry)?.[1] ?? [])];
}

async function newExports(change: Change): Promise<string[]> {
  const names: string[] = [];
  for (const file of change.production.filter((each) => /\.[cm]?[jt]sx?$/.test(each))) {
    const before = exportsOf(await change.base.read(file));
    names.push(...exportsOf(await change.candidate.read(file)).filter((name) => !before.includes(name)));
  }
  return names;
}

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

const mentions = (text: string, name: string): boolean =>
  new RegExp(String.raw`(?<![\w$])${escapeRegExp(name)}(?![\w$])`).test(text);

/** The names by which a test file knows an export, which it may have renamed on import. */
function localNames(name: string, text: string): string[] {
  const renamed = new RegExp(
    String.raw`(?<![\w$.])${escapeRegExp(name)}(?:\s+as\s+|\s*:\s*)([\w$]+)(?=[\w$\s,:]*\}\s*(?:from|=\s*require))`,
    'g',
  );
  return [name, ...[...text.matchAll(renamed)].map((match) => match[1] ?? name)];
}

/** A test that expects an error catches the one about a missing name too, and its message then may not show that name. */
async function newNameBehindCatch(
  { source = '', message }: Failure,
  change: Change,
): Promise<string | undefined> {
  const [complaint = ''] = message.replace(/^\w*Error.*?:/, '').split('\n    at ');
  if (!CATCHES_ERRORS.test(source) || !ABOUT_ERROR.test(complaint) || NOTHING_THROWN.test(complaint))
    return undefined;
  const files = change.production.filter((file) => /\.[cm]?[jt]sx?$/.test(file));
  const textIn = async (tree: Change['base']): Promise<string> =>
    (await Promise.all(files.map((file) => tree.read(file)))).join('\n');
  const [before, after] = [await textIn(change.base), await textIn(change.candidate)];
  const newModules = files.filter((file) => !change.base.files.has(file)).map(moduleEnding);
  const isDeclared = (name: string): boolean =>
    new RegExp(
      String.raw`(\b(function\*?|class|const|let|var) +|exports\.)${name}\b|^\s*((async|static|public) +)*${name}(<.*>)?\(([^()]*\)\s*[:{]|$)`,
      'm',
    ).test(after);
  return source
    .match(/\b\w+(?=\()/g)
    ?.find((name) => !mentions(before, name) && (isDeclared(name) || newModules.includes(name)));
}

export async function explain(failure: Failure, change: Change): Promise<Missing | undefined> {
  const { message, file, source } = failure;
  if (await failsTypeAssertion(failure, change)) return { kind: 'nothing' };
  const caught = await newNameBehindCatch(failure, change);
  if (caught) return { kind: 'api', name: caught };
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

  // Vitest and CommonJS give `undefined` for a missing export, which fails later and in many ways.
  if (/undefined|is not a (function|constructor)|NaN/.test(message)) {
    const text = (await change.candidate.read(file)) ?? source ?? '';
    const isUsed = (name: string): boolean =>
      mentions(text, name) &&
      localNames(name, text).some(
        (local) =>
          mentions(message.split('\n    at ')[0] ?? '', local) ||
          (/undefined|NaN/.test(message) && mentions(source ?? text, local)),
      );
    const wanted = (await newExports(change)).find(isUsed);
    if (wanted) return { kind: 'api', name: wanted };
  }
  // A test inside a source file reaches a new function without importing it.
  const undeclared = change.production.includes(file) ? NOT_DEFINED.exec(message)?.[1] : undefined;
  if (undeclared !== undefined && mentions(source ?? '', undeclared))
    return { kind: 'name', name: undeclared };
  const name = NOT_CALLABLE.exec(message)?.slice(1).find(Boolean);
  return name !== undefined && !isProductionFault ? { kind: 'name', name } : undefined;
}
