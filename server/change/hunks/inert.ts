// Code that no test is expected to notice: version numbers, logging and unused imports.
import { inlineTestsIn, isFunction } from '../source/functions';
import { IMPORT, namesOf } from '../source/names';
import {
  argumentsOf,
  calleeOf,
  isBlock,
  isCall,
  isStatement,
  statementOf,
  statementsOf,
} from '../source/statements';
import type { Node, ParsedFile } from '../source/tree';
import { meaningOfRows, rowsOf, tokensOf, type CodeRow } from './rows';

const RELEASE = /(?<![\d.])\d+\.\d+\.\d+(?!\.\d)[\w.+-]*/g;
/** A line that gives a literal to a name such as `VERSION`, `__version__`, `version` or `LIB_MINOR_VERSION`. */
const VERSION_DECLARATION =
  /^(?:[#\w]+ )*(?:\w+\.)*["']?_*(?:\w+_)?version(?:_?(?:info|major|minor|patch|string|tuple))?_*\b["']?(?:: *&?[\w' ]+(?==))?\s*(?::?=|:)?[\s("']*v?\d[\w\s"'.,();+-]*$/i;
/** A version that the code compares with, or sends to other programs, is behaviour. */
const VERSION_IN_USE =
  /^(if|while|return)\b|(^|[^a-z])(min(?!or)|max|requir|support|api|schema|protocol|format)/i;
const LOG_CALL =
  /(^|\.|_)(s?log|logger|logging|tracing|console(?!\.log))(\.|::)(debug|trace|info|warn(ing)?|error|exception|critical|fine|print|log)(f|ln)?!?$|^(debug!?|(trace|info|warn|error)!)$/i;
const LEVEL_TEST = /log\w*\.(is\w*)?enabled\w*$/i;
const EFFECT = /assignment|^(update|await|yield|named)_expression$|^(await|yield|delete|<-)$/;
const LOGGER_SETUP = /^[^=(]+=\s*(\w+\.)*(getLogger|get_logger|require\(['"]debug['"]\))\([^()]*\);?$/;
const REQUIRE = /^(const|let|var) [^=]+= require\(['"][^'"]+['"]\)(\.\w+)?;?$/;

/** The text with every release number blanked. It is for manifests, in which each one is a version of a package. */
export const withoutReleases = (text: string): string => text.replace(RELEASE, '0');

/** Whether evaluating this code may do more than read values. */
const hasEffect = (nodes: Node[]): boolean =>
  nodes.some((node) => isCall(node) || EFFECT.test(node.type) || isMacroCall(node));

/** The grammar does not parse the arguments of a Rust macro, so a call in them is a name before a bracket. */
const isMacroCall = (node: Node): boolean =>
  node.type === 'token_tree' && node.parent?.type === 'token_tree' && node.previous?.isNamed === true;

function onlyLogs(statement: Node): boolean {
  const [inner = statement] = statementsOf(statement);
  if (isCall(inner))
    return LOG_CALL.test(calleeOf(inner)) && !hasEffect(argumentsOf(inner).flatMap(({ nodes }) => nodes));
  if (!/^if_/.test(inner.type)) return LOGGER_SETUP.test(statement.text);
  const test = [inner.child('initializer'), inner.child('condition')].flatMap((part) => part?.nodes ?? []);
  if (hasEffect(test.filter((node) => !(isCall(node) && LEVEL_TEST.test(calleeOf(node)))))) return false;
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

/** The initializer in `if err := save(); err != nil` does real work, and so does not count. */
export function isPassingErrorOn(token: Node): boolean {
  const handler = token.above((node) => node.isNamed && passesErrorOn(node));
  return handler !== undefined && !handler.child('initializer')?.holds(token);
}

const declaresVersion = (line: string): boolean =>
  line.length < 200 && VERSION_DECLARATION.test(line.trim()) && !VERSION_IN_USE.test(line.trim());

function meaningWithoutVersions(rows: CodeRow[]): string {
  const each = rows.map((row) => {
    const statement = row.tokens[0] && statementOf(row.tokens[0]);
    const meaning = meaningOfRows([row]);
    if (!statement || statement.above(isFunction)) return meaning;
    if (declaresVersion(statement.text)) return withoutReleases(meaning).replace(/\d+/g, '0');
    // In a property, a plain number is mostly the version of a format.
    return declaresVersion(row.tokens.map(({ text }) => text).join('')) ? withoutReleases(meaning) : meaning;
  });
  return each.filter(Boolean).join(' ');
}

/** Whether these rows differ only in the number that a declaration of a version gives. */
export function isVersionBump(removed: CodeRow[], added: CodeRow[]): boolean {
  return meaningWithoutVersions(removed) === meaningWithoutVersions(added);
}

/** The same for a file that is not source code. It may also hold nothing but the version. */
export function isVersionBumpInText(before: string, after: string): boolean {
  const blanked = (text: string): string =>
    /^v?0\s*$/.test(withoutReleases(text))
      ? ''
      : text.replace(/.+/g, (line) => (declaresVersion(line) ? withoutReleases(line) : line));
  return before !== after && blanked(before) === blanked(after);
}

function importOf(token: Node): Node | undefined {
  const statement = token.above(({ parent }) => parent !== undefined && !parent.parent);
  const isRequire = statement && statement.end - statement.start < 500 && REQUIRE.test(statement.text);
  return isRequire ? statement : token.above(IMPORT);
}

/** Each file's rows are kept, since a stop hook compares the same file with several earlier states. */
const essentials = new WeakMap<ParsedFile, CodeRow[]>();

/** A file's rows without its tests, its logging, its types and its imports. */
export function essentialRows(source: ParsedFile): CodeRow[] {
  const known = essentials.get(source);
  if (known) return known;
  const statements = source.nodes.filter(
    (node) =>
      isStatement(node) &&
      (onlyLogs(node) ||
        source.rules.isErased?.(node) ||
        (node.children[0] && importOf(node.children[0]) === node)),
  );
  const rows = rowsOf(source, [...inlineTestsIn(source), ...statements]);
  essentials.set(source, rows);
  return rows;
}

/** The imports that these rows use, and those made for their side effects, as a text to compare. */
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
