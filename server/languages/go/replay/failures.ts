import type { Change, Tree } from '../../../change/tree';
import { ancestry, withEdits, erase, eraseListed, type TextEdit } from '../../../change/edits';
import {
  compileErrors,
  errorsByFile,
  missingApi,
  offsetOf,
  type CompileError,
} from '../../../lab/compiled/errors';
import type { Failure, Missing } from '../../../lab/language';
import type { LoadError } from '../../../lab/runners/runner';
import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { PART_TAKEN_OUT } from '../runners/go-events';
import { isTestFunction, subtestsOf } from './definitions';
import { isTestCode } from './sides';

const MISSING_NAME =
  /undefined: ([\w.]+)|has no field or method (\w+)|unknown field '?(\w+)|(\w+) not declared by package/;
const MISSING_PACKAGE =
  /(?:no required module provides package|cannot find module providing package|finding module for package|cannot find package|package(?= \S+ is not in (?:std|GOROOT))) "?([^\s;:"]+)/;
const MISSING_FOLDER = /stat (\S+): directory not found|no (?:non-test )?Go files in (\S+)/;
const NOT_DOWNLOADED = /GOPROXY=off|missing go\.sum entry/;
const UNSETTLED_MODULES = /updates to go\.mod needed|inconsistent vendoring/;

export const namesIn = (errors: Pick<CompileError, 'text'>[]): string[] =>
  errors.flatMap(({ text }) => MISSING_NAME.exec(text)?.slice(1).find(Boolean) ?? []);

/** The package, named in this message, whose folder the change adds. */
function newPackage(message: string, { base, production }: Change): string | undefined {
  const named = MISSING_PACKAGE.exec(message)?.[1] ?? MISSING_FOLDER.exec(message)?.slice(1).find(Boolean);
  const folder = named?.split('/').at(-1);
  const isAdded = production.some((file) => !base.files.has(file) && file.split('/').at(-2) === folder);
  return isAdded ? named : undefined;
}

export async function explain(
  { message, source, atLoad }: Failure,
  change: Change,
): Promise<Missing | undefined> {
  const takenOut = message.split('\n').filter((line) => line.includes(PART_TAKEN_OUT));
  if (takenOut.length > 0) return missingApi(namesIn(takenOut.map((text) => ({ text }))), source);
  if (!atLoad && !/\[(build|setup) failed\]|^# command-line-arguments/m.test(message)) return undefined;

  const added = newPackage(message, change);
  if (added) return { kind: 'api', name: added };
  if (NOT_DOWNLOADED.test(message) || MISSING_PACKAGE.test(message)) {
    const cause =
      'it needs a module that is not in the module cache, and a replay installs nothing. Run "go mod download" once on the code from before the change, and replay';
    return { kind: 'environment', cause };
  }
  if (UNSETTLED_MODULES.test(message)) {
    const cause =
      'the requirements of its tests do not fit the earlier go.mod. Commit the change of dependencies apart, and replay';
    return { kind: 'environment', cause };
  }
  const errors = compileErrors(message).filter(({ file }) => file.endsWith('.go'));
  const isInTests = await Promise.all(errors.map(({ file }) => isTestCode(file, change.base)));
  const isScript =
    message.includes('# command-line-arguments\n') &&
    !errors.some(({ file }) => change.production.includes(file));
  return errors.length > 0 && (isScript || isInTests.every(Boolean))
    ? missingApi(namesIn(errors), source)
    : undefined;
}

/** Makes the test around a subtest that was taken out fail with the compiler's words. */
function markParent(call: SyntaxNode, error: CompileError): TextEdit | undefined {
  for (const node of ancestry(call)) {
    const tester = /^\((\w+) \*testing\.T\)$/.exec(node.childForFieldName('parameters')?.text ?? '')?.[1];
    const body = node.childForFieldName('body');
    if (!tester || tester === '_' || !body) continue;
    const words = JSON.stringify(`${PART_TAKEN_OUT}: ${error.text.replace(/\n.*/s, '')}`);
    return { start: body.startIndex + 1, end: body.startIndex + 1, text: ` ${tester}.Error(${words});` };
  }
  return undefined;
}

/** Takes out the least that holds the error: a subtest, a row of a table, an import or a declaration. */
function editsFor(error: CompileError, root: SyntaxNode, text: string): TextEdit[] {
  const offset = offsetOf(error, text, 'bytes');
  const around = ancestry(root.descendantForIndex(offset));
  const declaration = around.at(-2);
  if (!declaration || declaration.type === 'package_clause') return [];

  const spec = around.find(({ type }) => type === 'import_spec');
  if (spec && / and not used|imported but not used/.test(error.text))
    return [
      { start: spec.startIndex, end: spec.endIndex, text: `_ ${spec.childForFieldName('path')?.text}` },
    ];

  const holds = ({ startIndex, endIndex }: SyntaxNode): boolean => startIndex <= offset && offset < endIndex;
  const subtest = isTestFunction(declaration)
    ? subtestsOf(declaration).findLast(({ node }) => holds(node))
    : undefined;
  const isRemovable =
    subtest && (subtest.node !== subtest.call || subtest.call.parent?.type === 'expression_statement');
  const mark = isRemovable && markParent(subtest.call, error);
  if (subtest && mark) return [mark, eraseListed(text, subtest.node)];

  // A group of constants may count with iota, so it goes whole.
  const specs = descendantsOf(declaration, 'import_spec', 'var_spec', 'type_spec');
  const isGroup = /^(import|var|type)\s*\(/.test(declaration.text);
  const part = (isGroup ? specs.find(holds) : undefined) ?? declaration;
  return [erase(text, part.startIndex, part.endIndex)];
}

/** Without these a test would still compile, but run unprepared and fail for no fault of the base. */
function setsUpPackage(error: CompileError, root: SyntaxNode): boolean {
  return childrenOf(root).some(
    (node) =>
      node.startPosition.row < error.line &&
      error.line <= node.endPosition.row + 1 &&
      /^func (init|TestMain)\(|^func \(.*?\) (Setup|Before|TearDown)\w*\(/.test(node.text),
  );
}

export async function unblock({ message }: LoadError, base: Tree): Promise<Map<string, string>> {
  const edited = new Map<string, string>();
  for (const [file, errors] of errorsByFile(compileErrors(message))) {
    const text = file.endsWith('.go') && (await isTestCode(file, base)) ? await base.read(file) : undefined;
    if (text === undefined) continue;
    const edits = await withSyntax('go', text, (root) =>
      errors.some((error) => setsUpPackage(error, root))
        ? undefined
        : errors.flatMap((error) => editsFor(error, root, text)),
    );
    if (!edits) return new Map();
    if (edits.length > 0) edited.set(file, withEdits(text, edits));
  }
  return edited;
}
