// A name that the base lacks is mostly just `undefined`, so a test that needs it fails later and in many ways.
import path from 'node:path';
import type { Change, Tree } from '../../../change/tree';
import type { Failure } from '../../../lab/language';
import { escapeRegExp } from '../../../platform/text';

const CATCHES_ERRORS = /\b(toThrow\w*|toBeRejected\w*|reject(s|ed\w*)|\w*[tT]hrow\w*|catch)\b/;
/** Chai cuts a long quotation short, and that may have been an error's message. */
const ABOUT_ERROR = /throw|error|reject|exception|regular expression| is not|…'/i;
const NOTHING_THROWN = /did not throw|to throw an error$|Missing expected|resolved .*instead of reject/m;
const ASKED_MEMBER = /(?<=\btypeof [\w$.() ]+\.)\w+(?![\w.(])|(?<=\.)\w+(?=\)\.toBeDefined)/g;
const EXPORTED_NAME = [
  /\bexport\s+(?:declare\s+)?(?:async\s+)?(?:abstract\s+)?(?:const enum|function\*?|class|const|let|var|enum)\s+([\w$]+)/g,
  /\bexports\.([\w$]+)\s*=/g,
];
const EXPORT_LIST = /(?:\bexport\s*|module\.exports\s*=\s*)\{([^{}]*)\}/g;

const scriptsOf = ({ production }: Change): string[] =>
  production.filter((file) => /\.[cm]?[jt]sx?$/.test(file));

const changedCodeIn = async (tree: Tree, change: Change): Promise<string> =>
  (await Promise.all(scriptsOf(change).map((file) => tree.read(file)))).join('\n');

/** A failure's message without the type of its error and without its stack. */
const complaintIn = (message: string): string =>
  message.replace(/^\w*Error.*?:/, '').split('\n    at ')[0] ?? '';

function exportsOf(text = ''): string[] {
  const single = EXPORTED_NAME.flatMap((pattern) =>
    [...text.matchAll(pattern)].map((match) => match[1] ?? ''),
  );
  const listed = [...text.matchAll(EXPORT_LIST)].flatMap((match) => (match[1] ?? '').split(','));
  return [...single, ...listed.flatMap((entry) => /^\s*(?:[\w$]+\s+as\s+)?([\w$]+)/.exec(entry)?.[1] ?? [])];
}

async function newExports(change: Change): Promise<string[]> {
  const names: string[] = [];
  for (const file of scriptsOf(change)) {
    const before = exportsOf(await change.base.read(file));
    names.push(...exportsOf(await change.candidate.read(file)).filter((name) => !before.includes(name)));
  }
  return names;
}

export const mentions = (text: string, name: string): boolean =>
  new RegExp(String.raw`(?<![\w$])${escapeRegExp(name)}(?![\w$])`).test(text);

/** The names by which a test file knows an export, which it may have renamed on import. */
function localNames(name: string, text: string): string[] {
  const renamed = new RegExp(
    String.raw`(?<![\w$.])${escapeRegExp(name)}(?:\s+as\s+|\s*:\s*)([\w$]+)(?=[\w$\s,:]*\}\s*(?:from|=\s*require))`,
    'g',
  );
  return [name, ...[...text.matchAll(renamed)].map((match) => match[1] ?? name)];
}

/** The export that the change adds, if the test fails for want of it. */
export async function newExportBehind(
  { message, file, source }: Failure,
  change: Change,
): Promise<string | undefined> {
  const text = (await change.candidate.read(file)) ?? source ?? '';
  const complaint = complaintIn(message);
  const line = new RegExp(String.raw`^\s+(?:at|❯) (?:.*[( ])?${escapeRegExp(file)}:(\d+):`, 'm').exec(
    message,
  )?.[1];
  const written = text.split('\n')[Number(line) - 1]?.trim() ?? '';
  // Where tests were taken out of the file for the run, the number may now be that of another test's line.
  const failingLine = source?.includes(written) && !NOTHING_THROWN.test(complaint) ? written : '';
  const before = await changedCodeIn(change.base, change);
  const isUsed = (name: string, local: string): boolean =>
    (/undefined|is not a (function|constructor)|NaN/.test(message) && mentions(complaint, local)) ||
    (/undefined|NaN/.test(message) && mentions(source ?? text, local)) ||
    // A name that the base has in another file was only moved, and the test may have reached it there.
    (mentions(failingLine, local) && !mentions(before, name));
  return (await newExports(change)).find(
    (name) => mentions(text, name) && localNames(name, text).some((local) => isUsed(name, local)),
  );
}

/** A test that expects an error catches the one about a missing name too, and one that asks for a member gets none. */
function suspectNames({ source = '', message }: Failure): string[] {
  const complaint = complaintIn(message);
  if (CATCHES_ERRORS.test(source) && ABOUT_ERROR.test(complaint) && !NOTHING_THROWN.test(complaint))
    return source.match(/\b\w+(?=\()/g) ?? [];
  return (complaint.includes('undefined') && source.match(ASKED_MEMBER)) || [];
}

/** The function, class or method that the change adds, if the test fails for want of it and its message hides that. */
export async function hiddenNewName(failure: Failure, change: Change): Promise<string | undefined> {
  const suspects = suspectNames(failure);
  if (suspects.length === 0) return undefined;
  const [before, after] = [
    await changedCodeIn(change.base, change),
    await changedCodeIn(change.candidate, change),
  ];
  const newModules = scriptsOf(change).flatMap((file) =>
    change.base.files.has(file) ? [] : path.posix.parse(file).name,
  );
  const isDeclared = (name: string): boolean =>
    [
      String.raw`(\b(function\*?|class|const|let|var) +|exports\.)${name}\b`,
      String.raw`^\s*((async|static|public) +)*${name}(<.*>)?\(([^()]*\)\s*[:{]|$)`,
      String.raw`\b${name} *[:=] *(async\b|function\b|\()`,
    ].some((declaration) => new RegExp(declaration, 'm').test(after));
  return suspects.find((name) => !mentions(before, name) && (isDeclared(name) || newModules.includes(name)));
}
