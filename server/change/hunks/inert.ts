// Code that no test is expected to notice: version numbers, logging and unused imports.
import { IMPORT, namesOf } from '../source/names';
import { calleeOf, isBlock, isCall, isStatement, statementOf, statementsOf } from '../source/statements';
import type { Node, ParsedFile } from '../source/tree';
import { meaningOfRows, rowsOf, tokensOf, type CodeRow } from './rows';

const RELEASE = /(?<![\d.])\d+\.\d+\.\d+(?!\.\d)[\w.+-]*/g;
const VERSION_BINDING =
  /^(?:[#\w]+ )*(?:\w+\.)*_*(?:\w+_)?version(?:_?(?:info|major|minor|patch|string|tuple))?_*\b[^=\d"']*=?[\s\d"'.,();v]+$/i;
/** A version that the code compares with, or speaks to others, is behaviour. */
const VERSION_IN_USE =
  /^(if|while|return)\b|[<>=]=|(^|[^a-z])(min(?!or)|max|requir|support|api|schema|protocol|format)/i;
const LOG_CALL =
  /(^|\.|_)(s?log|logger|logging|tracing|console(?!\.log))(\.|::)(debug|trace|info|warn(ing)?|error|exception|critical|fine|print|log)(f|ln)?!?$|^(debug!?|(trace|info|warn|error)!)$/i;
const LOGGER_SETUP = /^[^=(]+=\s*(\w+\.)*(getLogger|get_logger|require\(['"]debug['"]\))\([^()]*\);?$/;
const REQUIRE = /^(const|let|var) [^=]+= require\(['"][^'"]+['"]\)(\.\w+)?;?$/;

export const withoutReleases = (text: string): string => text.replace(RELEASE, '0');

function onlyLogs(statement: Node): boolean {
  const [inner = statement] = statementsOf(statement);
  if (isCall(inner)) return LOG_CALL.test(calleeOf(inner));
  if (!/^if_/.test(inner.type)) return LOGGER_SETUP.test(statement.text);
  const branches = [inner.child('consequence'), inner.child('alternative')].flatMap(statementsOf);
  return branches.length > 0 && branches.every(onlyLogs);
}

export const isLogging = (token: Node): boolean =>
  token.above((node) => isStatement(node) && onlyLogs(node)) !== undefined;

const ERROR_TEST = /^\(?\w*[eE]rr\w*( != nil)?\)?$/;

/** A handler that only hands an error to the caller, perhaps wrapped or logged. */
function passesErrorOn(handler: Node): boolean {
  if (handler.type === 'match_arm') return /^Err\((\w+)\) => (return )?Err\(.*\b\1\b/s.test(handler.text);
  const isTest = handler.type === 'if_statement' && ERROR_TEST.test(handler.child('condition')?.text ?? '');
  if (isTest ? handler.child('alternative') : !/^(catch|except)_clause$/.test(handler.type)) return false;
  const body = isTest ? handler.child('consequence') : handler.children.find(isBlock);
  const [last, ...others] = statementsOf(body).toReversed();
  const isPassed = /^(throw|raise)_/.test(last?.type ?? '') || /\b\w*[eE]rr\w*\)*;?$/.test(last?.text ?? '');
  return (
    last !== undefined &&
    isPassed &&
    !/^assign/.test(last.type) &&
    others.every((each) => isLogging(each.tokens[0] ?? each))
  );
}

/** What starts an `if`, as in `if err := save(); err != nil`, is work of its own. */
export function isPassingErrorOn(token: Node): boolean {
  const handler = token.above((node) => node.isNamed && passesErrorOn(node));
  return handler !== undefined && !handler.child('initializer')?.holds(token);
}

function meaningLessVersions(rows: CodeRow[]): string {
  const each = rows.map((row) => {
    const statement = (row.tokens[0] && statementOf(row.tokens[0])?.text.trim()) ?? '';
    const meaning = meaningOfRows([row]);
    if (!/\d/.test(meaning) || VERSION_IN_USE.test(meaning.replace(/"[^"]*"/g, ''))) return meaning;
    const isBinding = statement.length < 200 && VERSION_BINDING.test(statement);
    return isBinding ? meaning.replace(/\d+/g, '0') : withoutReleases(meaning);
  });
  return each.filter(Boolean).join(' ');
}

/** Whether these rows differ in version numbers at most. */
export function isVersionBump(removed: CodeRow[], added: CodeRow[]): boolean {
  return meaningLessVersions(removed) === meaningLessVersions(added);
}

function importOf(token: Node): Node | undefined {
  const statement = token.above(({ parent }) => parent !== undefined && !parent.parent);
  const isRequire = statement && statement.end - statement.start < 500 && REQUIRE.test(statement.text);
  return isRequire ? statement : token.above(IMPORT);
}

/** A file's rows without its logging, its types and its imports. */
export function essentialRows(source: ParsedFile, leftOut: { start: number; end: number }[]): CodeRow[] {
  const statements = source.nodes.filter(
    (node) =>
      isStatement(node) &&
      (onlyLogs(node) ||
        source.rules.isErased?.(node) ||
        (node.children[0] && importOf(node.children[0]) === node)),
  );
  return rowsOf(source, [...leftOut, ...statements]);
}

/** What a file imports for these rows to use, and what it imports for its effect, in no particular order. */
export function usedImports(source: ParsedFile, rows: CodeRow[]): string {
  const used = new Set(tokensOf(rows).map(({ text }) => text));
  const imports = source.root.tokens.flatMap((token) => {
    const statement = importOf(token);
    if (!statement) return [];
    const isForEffect =
      token.text === '_' || token.text === '*' || statement.tokens.flatMap(namesOf).length === 0;
    if (!isForEffect && !namesOf(token).some((name) => name !== 'require' && used.has(name))) return [];
    const origin = [
      token.above(/^(import_(spec|specifier)|scoped_identifier|aliased_import|dotted_name)$/) ?? token,
      token.above(/^scoped_use_list$/)?.child('path'),
      statement.child('source', 'module_name') ?? token.above(/^variable_declarator$/)?.child('value'),
    ];
    return origin.map((node) => node?.code.replace(/'/g, '"')).join();
  });
  return [...new Set(imports)].sort().join('\n');
}
