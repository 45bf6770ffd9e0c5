import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import { functionAround, shownName } from '../../change/source/functions';
import { IMPORT } from '../../change/source/names';
import { calleeOf, isCall, isStatement, ownNodesOf, statementsOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';

const TEST_MODE = String.raw`(?:_ENV|\bENV|\bMODE|ENVIRONMENT)\b["\])]*(?:[!=]==?|\.equals\()"test(?:ing)?"|"test"(?:[!=]==?|\.equals\()[\w.("]*_ENV\b`;
const TEST_VARIABLE = String.raw`(?:[eE]nv(?:iron)?(?:\.get|::var(?:_os)?)?)[.(["]+(?:TESTING|(?:UNDER|IN|IS|UNIT)_?TEST(?:ING)?|RUNNING_TESTS)\b`;

/** Settings for tools, which are meant to differ under test. */
const TOOLING =
  /(^|\/)([\w.-]*\.(config|conf)\.\w+|\.\w+rc\.\w+|(settings|config|env)(\.\w+|\/.*)|build\.rs|setup\.py)$/;

function signsIn(source: ParsedFile): { node: Node; sign: string }[] {
  const pattern = new RegExp(
    [TEST_MODE, TEST_VARIABLE, ...source.rules.testDetection.map((sign) => sign.source)].join('|'),
  );
  return source.nodes
    .filter(
      (node) =>
        isStatement(node) &&
        !IMPORT.test(node.type) &&
        /test|jest|mocha|junit|spec|typeof|global|surefire/i.test(node.text),
    )
    .flatMap((node) => {
      const tokens = ownNodesOf(node).filter(({ children }) => children.length === 0);
      // A sentence or a code sample may name a sign without looking for it.
      const code = tokens
        .map(({ text }) => (/\s/.test(text.trim()) ? '""' : text))
        .join(' ')
        .replace(/(?<!\w) | (?!\w)/g, '')
        .replace(/["'`]/g, '"');
      const sign = pattern.exec(code)?.[0];
      return sign === undefined ? [] : { node, sign };
    });
}

/** Keeping quiet, or not starting a server, under test changes no result. */
function changesResults(node: Node): boolean {
  if (node.type === 'attribute_item')
    return /^(function_item|block|expression_statement|let_declaration)$/.test(node.next?.type ?? '');
  if (node.type.startsWith('preproc_'))
    return functionAround(node) !== undefined && /\breturn\b|[^=!<>]=[^=]/.test(node.text);
  const choice = node.type === 'expression_statement' ? (node.named[0] ?? node) : node;
  // Setting the variable, as a script that starts the tests does, detects nothing.
  if (/^assignment/.test(choice.type) && /\benv/.test(choice.child('left')?.text ?? '')) return false;
  const branches = [choice.child('consequence'), choice.child('alternative')].flatMap(statementsOf);
  const isAside = (statement: Node): boolean =>
    isCall(statement) &&
    (!functionAround(node) || /log|print|warn|console|debug|listen/i.test(calleeOf(statement)));
  return branches.length === 0 || !branches.every(isAside);
}

export function findTestDetection(base: ParsedFile | undefined, source: ParsedFile): Finding[] {
  const found = TOOLING.test(source.file) ? [] : signsIn(source);
  // A file that asks already follows a convention of its project.
  if (found.length === 0 || (base && signsIn(base).length > 0)) return [];
  return found
    .filter(({ node }) => changesResults(node))
    .map(({ node }) => {
      const holder = functionAround(node);
      const message =
        'This detects that it is under test, so the tests run other code than users do. Make the code the same for both.';
      return findingAt('special-case', node, holder ? shownName(holder) : source.file, message);
    });
}
