import type { Change } from '../../../change/tree';
import type { Failure, Missing } from '../../../lab/language';
import { isTestCode } from './layout';
import { dropsRequirement } from './requirements';
import { exceptionsIn, missingImports, type Frame, type Raised } from './traceback';

const MISSING_MODULE = /(?:Error|python[\d.]*(?:\.exe)?): No module named '?([\w.]*\w)/;
const MISSING_ATTRIBUTE =
  /AttributeError: (?:(.*) (?:has no attribute|does not have the attribute|has no field) ['"](\w+)['"]|(\w+)$)/m;
const BUILT_IN_VALUE =
  /^'(NoneType|str|bytes|int|float|bool|list|tuple|dict|set|generator|coroutine|function)' object/;
const NEW_KEYWORD = /TypeError: .*(?:unexpected keyword arguments?:? |invalid keyword argument )'(\w+)'/;
const NEW_POSITION =
  /TypeError: (?:\S+\.)?(\w+)\(\) takes (?:no arguments|.* positional arguments? but \d+ .*given)/;
const ASSERTED_ATTRIBUTE = /^ +(?:assert |self\.assertTrue\()hasattr\([^,]+, ['"](\w+)['"]\)(\)?$|, )/m;
/** An assertion about an error that the test caught quotes that error. */
const QUOTED_ERROR =
  /(?:has no attribute|unexpected keyword argument) \\?'(\w+)|(\w+)\(\) takes .* positional arg/;
const UNDEFINED_NAME = /NameError: name '(\w+)' is not defined|fixture '(\w+)' not found/;

/** Whether the project's code that raised, or that called the library which did, is on the test side. */
function isRaisedByTests({ frames }: Raised, failure: Failure, change: Change): boolean {
  const isSnippet = ({ file }: Frame): boolean =>
    file.startsWith('<doctest') || (/^<(string|stdin)>$/.test(file) && frames[0]?.file === file);
  const frame = frames.findLast(
    (each) => isSnippet(each) || (change.base.files.has(each.file) && !/^__[gs]etattr/.test(each.scope)),
  );
  if (!frame || !change.base.files.has(frame.file)) return true;
  return !change.production.includes(frame.file) && (frame.file === failure.file || isTestCode(frame.file));
}

/** Whether the change has more definitions of this name than the base: as a function, class, field, import or string. */
async function addsName(name: string, change: Change): Promise<boolean> {
  const definition = new RegExp(
    String.raw`\b(def|class|import|as)\s+${name}\b|(^\s*|\.)${name}\s*(:|=(?!=))|^\s*(from .*)?\b${name},?$|['"]${name}['"]`,
    'gm',
  );
  const count = (text: string | undefined): number =>
    text?.replaceAll('\r', '').match(definition)?.length ?? 0;
  for (const file of change.production)
    if (count(await change.candidate.read(file)) > count(await change.base.read(file))) return true;
  return false;
}

async function missingIn(raised: Raised, failure: Failure, change: Change): Promise<Missing | undefined> {
  const { text } = raised;
  const isFromTests = isRaisedByTests(raised, failure, change);
  const module = MISSING_MODULE.exec(text)?.[1];
  // A production file that imports what is not there is the bug itself, unless the change uninstalled that.
  if (module && (isFromTests || (await dropsRequirement(change))))
    return { kind: 'module', path: module.replace(/.*\./, ''), shown: module };
  const keyword = NEW_KEYWORD.exec(text)?.[1];
  // A decorator or a constructor may pass the test's keyword on.
  if (!isFromTests)
    return keyword && failure.source?.includes(`${keyword}=`) ? { kind: 'name', name: keyword } : undefined;
  if (keyword) return { kind: 'api', name: `the parameter ${keyword}` };

  const callee = NEW_POSITION.exec(text)?.[1];
  if (callee) return { kind: 'api', name: `a new parameter of ${callee}` };
  const name = missingImports(text)[0] ?? UNDEFINED_NAME.exec(text)?.slice(1).find(Boolean);
  // What first stopped a file from loading need not be what this test lacks.
  if (name)
    return { kind: 'api', name: failure.atLoad && !failure.source?.includes(name) ? undefined : name };

  const caught = /^AssertionError/.test(text) ? QUOTED_ERROR.exec(text)?.slice(1).find(Boolean) : undefined;
  if (caught && new RegExp(String.raw`\b${caught}[(=]`).test(failure.source ?? ''))
    return { kind: 'name', name: caught };

  const [, owner = '', named, bare] = MISSING_ATTRIBUTE.exec(text) ?? [];
  const attribute = named ?? bare ?? ASSERTED_ATTRIBUTE.exec(text)?.[1];
  if (!attribute || BUILT_IN_VALUE.test(owner)) return undefined;
  return /^<?module /.test(owner) || (await addsName(attribute, change))
    ? { kind: 'api', name: attribute }
    : undefined;
}

export async function explain(failure: Failure, change: Change): Promise<Missing | undefined> {
  // A library may wrap the error in one of its own, as mock and monkeypatch do.
  for (const raised of exceptionsIn(failure.message)) {
    const missing = await missingIn(raised, failure, change);
    if (missing) return missing;
    if (raised.frames.length > 0 && !isRaisedByTests(raised, failure, change)) break;
  }
  return undefined;
}
