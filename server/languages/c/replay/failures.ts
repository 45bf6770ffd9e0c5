import path from 'node:path';
import { testFolderOf } from '../../../change/sides';
import type { Change, Tree } from '../../../change/tree';
import { ancestry, withEdits, erase, type TextEdit } from '../../../change/edits';
import {
  compileErrors,
  errorsByFile,
  missingApi,
  offsetOf,
  type CompileError,
} from '../../../lab/compiled/errors';
import type { Failure, Missing } from '../../../lab/language';
import type { LoadError } from '../../../lab/runners/runner';
import { fileNamed } from '../../../platform/paths';
import { escapeRegExp } from '../../../platform/text';
import { descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { isTestSource } from '../runners/ctest';
import { GOOGLE_TEST } from './definitions';

const NOT_BUILT = 'this test does not compile without the change';
const MISSING_NAME =
  /['‘](?:\w+::)*(\w+)['’] (?:was not declared|undeclared|is not a member|has not been declared|does not name)|(?:no member named|undeclared identifier|declaration of function|undeclared function|unknown type name) ['‘](\w+)|undefined reference to [`'](?:\w+::)*(\w+)/g;
const UNLINKED = /undefined reference to [`'](?:\w+::)*(\w+)/g;
const MISSING_INPUT =
  /Cannot find source file:\s+(\S+)|cannot find -l([\w.+-]+)|No rule to make target [`']([^']+)'/g;
const MISSING_HEADER = /fatal error: '?([^\s:']+)'?(?:: No such file| file not found)/;

const captured = (message: string, pattern: RegExp): string[] =>
  [...message.matchAll(pattern)].flatMap((match) => match.slice(1).find(Boolean) ?? []);
const isTestCode = (file: string): boolean => isTestSource(file) || testFolderOf(file) !== undefined;

/** Errors with their files from the project's root. A compiler names them from wherever it was run. */
function errorsIn(message: string, { files }: Tree): CompileError[] {
  return compileErrors(message)
    .filter(({ text }) => /^(fatal )?error:/.test(text))
    .map((error) => ({ ...error, file: fileNamed(error.file, files.keys()) ?? error.file }));
}

async function thoseInChange(names: string[], { production, candidate }: Change): Promise<string[]> {
  const texts = names.length > 0 ? await Promise.all(production.map((file) => candidate.read(file))) : [];
  return names.filter((name) => texts.some((text) => text?.includes(name)));
}

export async function explain({ message, source }: Failure, change: Change): Promise<Missing | undefined> {
  const names = captured(message, MISSING_NAME);
  // A test helper that was taken out is missing too, and is not what the change adds.
  if (message.includes(NOT_BUILT)) return missingApi(await thoseInChange(names, change), source);
  const wanted = [...captured(message, MISSING_INPUT), ...(MISSING_HEADER.exec(message)?.slice(1) ?? [])];
  const added = change.production.filter((file) => !change.base.files.has(file));
  const file = added.find((each) =>
    wanted.some((name) => path.posix.parse(name).name === path.posix.parse(each).name),
  );
  if (file) return { kind: 'api', name: file };
  const unbuildable =
    /No rule to make target .*|[Jj]ustfile does not contain recipe.*|No targets specified and no makefile.*/.exec(
      message,
    )?.[0];
  if (unbuildable)
    return {
      kind: 'environment',
      cause: `its build files do not fit the tests (${unbuildable}). List them under "test" in probative.json, and replay`,
    };

  const errors = errorsIn(message, change.base).filter((error) =>
    /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/.test(error.file),
  );
  if (errors.some((error) => isTestCode(error.file))) return missingApi(names, source);
  const unlinked = await thoseInChange(captured(message, UNLINKED), change);
  return unlinked.length > 0 ? missingApi(unlinked, source) : undefined;
}

/** A test keeps its name and fails with the compiler's words. Anything else goes, and its users follow in the next round. */
function editAt(node: SyntaxNode | null, cause: string, text: string): TextEdit | undefined {
  const outermost = ancestry(node).findLast(({ type }) =>
    /^(function_definition|declaration|preproc_include|(class|struct)_specifier|template_declaration|using_declaration|expression_statement)$/.test(
      type,
    ),
  );
  if (!outermost) return undefined;
  const body = outermost.childForFieldName('body');
  const words = JSON.stringify(`${NOT_BUILT}: ${cause}`);
  const isMain = /^int\s+(\w+\s+)?main\b/.test(outermost.text);
  if (!body || (!isMain && !GOOGLE_TEST.test(outermost.text)))
    return erase(text, outermost.startIndex, outermost.endIndex);
  const failure = isMain ? `puts(${words}); return 1;` : `FAIL() << ${words};`;
  const blank = erase(text, body.startIndex, body.endIndex);
  return { ...blank, text: `{ ${failure} }${blank.text}` };
}

/** Takes the sources and libraries that the base lacks out of the tests' targets. */
async function withoutMissingInputs(message: string, base: Tree): Promise<Map<string, string>> {
  const edited = new Map<string, string>();
  const names = captured(message, MISSING_INPUT).map((name) => escapeRegExp(path.posix.basename(name)));
  const mention = new RegExp(String.raw`(?<=\s)"?([^\s()"]*/)?(${names.join('|')})"?(?=[\s)])`, 'g');
  for (const file of names.length > 0 ? base.files.keys() : []) {
    const text = file.endsWith('CMakeLists.txt') ? await base.read(file) : undefined;
    if (text?.match(mention)) edited.set(file, text.replace(mention, ''));
  }
  return edited;
}

export async function unblock({ message }: LoadError, base: Tree): Promise<Map<string, string>> {
  const edited = await withoutMissingInputs(message, base);
  const errors = errorsByFile(errorsIn(message, base));
  const unlinked = captured(message, UNLINKED);
  const users = unlinked.length > 0 ? [...base.files.keys()].filter(isTestSource) : [];
  for (const file of new Set([...errors.keys(), ...users])) {
    const text =
      /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/.test(file) && isTestCode(file) ? await base.read(file) : undefined;
    // Another framework's tests register themselves, so the program would pass without the ones taken out.
    if (text === undefined || /\b(TEST_CASE|SCENARIO|BOOST_\w+_TEST_CASE)\s*\(/.test(text)) continue;
    const edits = await withSyntax('cpp', text, (root) => [
      ...(errors.get(file) ?? []).map((error) =>
        editAt(root.descendantForIndex(offsetOf(error, text, 'bytes')), error.text, text),
      ),
      ...descendantsOf(root, 'identifier', 'field_identifier')
        .filter((name) => unlinked.includes(name.text))
        .map((name) => editAt(name, `undefined reference to '${name.text}'`, text)),
    ]);
    const changed = withEdits(
      text,
      edits.filter((edit) => edit !== undefined),
    );
    const needsPuts = changed.includes(`puts("${NOT_BUILT}`) && !changed.startsWith('#include <stdio.h>');
    if (changed !== text) edited.set(file, needsPuts ? `#include <stdio.h>\n${changed}` : changed);
  }
  return edited;
}
