import path from 'node:path';
import type { Tree } from '../../../change/tree';
import { ancestry, withEdits, erase, eraseListed, replaceNode, type TextEdit } from '../../../change/edits';
import { errorsByFile, type CompileError } from '../../../lab/compiled/errors';
import type { LoadError } from '../../../lab/runners/runner';
import { fileNamed } from '../../../platform/paths';
import { childrenOf, descendantsOf, withSyntax, type SyntaxNode } from '../../../syntax/parser';
import { grammarFor } from '../grammar';
import { declaresTest } from './definitions';
import { MISSING_EXPORT, MISSING_MODULE, moduleEnding } from './failures';
import { TYPE_ERRORS } from './type-tests';

/** Stands in for an import that the base lacks. Whatever is done with it fails with the base's own words. */
function standIn(local: string, message: string): string {
  const fail = `() => { throw new Error(${JSON.stringify(message)}); }`;
  return `const ${local} = new Proxy(function () {}, { get: ${fail}, apply: ${fail}, construct: ${fail} });`;
}

function standInsAfter({ endIndex }: SyntaxNode, locals: string[], cause: string): TextEdit {
  return { start: endIndex, end: endIndex, text: `;${locals.map((each) => standIn(each, cause)).join('')}` };
}

function withoutBinding(text: string, statement: SyntaxNode, binding: SyntaxNode, cause: string): TextEdit[] {
  const local = (binding.childForFieldName('alias') ?? binding.childForFieldName('name'))?.text;
  return local ? [eraseListed(text, binding), standInsAfter(statement, [local], cause)] : [];
}

function withoutImport(text: string, statement: SyntaxNode, cause: string): TextEdit[] {
  const locals = descendantsOf(statement, 'identifier', 'shorthand_property_identifier_pattern')
    .filter((name) => name.text !== 'require' && name.nextSibling?.type !== 'as')
    .map((name) => name.text);
  return [erase(text, statement.startIndex, statement.endIndex), standInsAfter(statement, locals, cause)];
}

function isImport({ type, text }: SyntaxNode): boolean {
  const isRequire =
    /^(lexical|variable)_declaration$/.test(type) && /^[^=]+=\s*require\([^)]*\);?$/.test(text);
  return type === 'import_statement' || isRequire;
}

function editsForLoadError(root: SyntaxNode, text: string, message: string): TextEdit[] {
  const named = MISSING_EXPORT.exec(message);
  const [cause, missing = ''] = named ?? MISSING_MODULE.exec(message) ?? [];
  if (cause === undefined) return [];
  for (const statement of childrenOf(root).filter(isImport)) {
    const specifier = descendantsOf(statement, 'string').at(-1)?.text.slice(1, -1) ?? '';
    const binding = descendantsOf(statement, 'import_specifier').find(
      (each) => each.childForFieldName('name')?.text === missing,
    );
    if (named && binding) return withoutBinding(text, statement, binding, cause);
    if (!named && path.posix.basename(moduleEnding(specifier)) === moduleEnding(missing))
      return withoutImport(text, statement, cause);
  }
  return [];
}

/** Nothing for an error in shared code, since the tests that depend on it can't be told from the others. */
function editsForTypeError(root: SyntaxNode, text: string, error: CompileError): TextEdit[] {
  const around = ancestry(root.descendantForPosition({ row: error.line - 1, column: error.column - 1 }));
  const test = around.find(declaresTest);
  if (test) return [replaceNode(test, 'void 0')];
  const statement = around.find(({ type }) => type === 'import_statement');
  const binding = around.find(({ type }) => type === 'import_specifier');
  if (!statement) return [];
  return binding
    ? withoutBinding(text, statement, binding, error.text)
    : withoutImport(text, statement, error.text);
}

async function edited(
  file: string,
  base: Tree,
  editsFor: (root: SyntaxNode, text: string) => TextEdit[],
): Promise<string | undefined> {
  const grammar = /\.[cm]?[jt]sx?$/.test(file) ? grammarFor(file) : undefined;
  const text = grammar && (await base.read(file));
  if (!grammar || !text) return undefined;
  const edits = await withSyntax(grammar, text, (root) => editsFor(root, text));
  // Several errors in one import ask for the same stand-in, which may be declared only once.
  const distinct = new Map(edits.map((edit) => [JSON.stringify(edit), edit]));
  return edits.length > 0 ? withEdits(text, [...distinct.values()]) : undefined;
}

async function withoutTypeErrors(errors: CompileError[], base: Tree): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const [name, own] of errorsByFile(errors)) {
    const file = fileNamed(name, base.files.keys());
    if (!file) continue;
    const text = await edited(file, base, (root, source) => {
      if (!descendantsOf(root, 'call_expression').some(declaresTest)) return [];
      const edits = own.map((error) => editsForTypeError(root, source, error));
      return edits.every((each) => each.length > 0) ? edits.flat() : [];
    });
    // The cuts leave unused names and untyped stand-ins. The compiler has already said all else it has to say.
    if (text !== undefined) texts.set(file, `// @ts-nocheck\n${text}`);
  }
  return texts;
}

/** A runner that stops at the first file that fails to load may name only the module that it asked for. */
async function testsImporting(message: string, base: Tree): Promise<string[]> {
  const module = (/The requested module '([^']+)'/.exec(message) ?? MISSING_MODULE.exec(message))?.[1];
  const tests = module
    ? [...base.files.keys()].filter((file) => /\.(test|spec|e2e)\.[cm]?[jt]sx?$/.test(file))
    : [];
  const importing: string[] = [];
  for (const file of tests)
    if ((await base.read(file))?.includes(`/${moduleEnding(module ?? '')}`)) importing.push(file);
  return importing;
}

/** Replaces the imports that can't be satisfied, and takes out tests that don't compile, so that the others run. */
export async function unblock({ scope, message }: LoadError, base: Tree): Promise<Map<string, string>> {
  const typeErrors = [...message.matchAll(TYPE_ERRORS)].map(([, file = '', line, column, text = '']) => ({
    file,
    line: Number(line),
    column: Number(column),
    text,
  }));
  if (typeErrors.length > 0) return withoutTypeErrors(typeErrors, base);
  const texts = new Map<string, string>();
  for (const file of scope ? [scope] : await testsImporting(message, base)) {
    const text = await edited(file, base, (root, source) => editsForLoadError(root, source, message));
    if (text !== undefined) texts.set(file, text);
  }
  return texts;
}
