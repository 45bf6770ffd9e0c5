import { crashingIn } from '../../change/hunks/stubs';
import { findingAt, type Suspicion } from '../findings';
import { functionAround, isFunction, shownName } from '../../change/source/functions';
import { constantsOf } from '../../change/source/literals';
import { isName } from '../../change/source/names';
import { argumentsOf, isBlock, isReturn, statementOf, statementsOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import { added } from './added';

export const ANY_ERROR =
  /\b(Exception|BaseException|Throwable|RuntimeException|std::exception)\b|\(\s*\.\.\.\s*\)/;

/** Whether a handler's body only carries on, or gives a fallback, with no trace of the error. */
export function discards(body: Node | undefined, error?: string): boolean {
  const isPlain = (value: Node | undefined): boolean =>
    !value ||
    constantsOf(value) !== undefined ||
    (isName(value) && value.text !== error) ||
    value.text === '...';
  return statementsOf(body).every((statement) => {
    if (/^(pass|continue|break)_|^unit_expression$/.test(statement.type)) return true;
    if (isReturn(statement)) return isPlain(statement.named[0]);
    if (/^(_ = |void |let _ = )\w+;?$/.test(statement.text)) return true;
    return isPlain(/^assignment/.test(statement.type) ? statement.child('right') : statement);
  });
}

/** `try { parse(x); return true } catch { return false }` turns the error into the answer. */
function isProbe(handler: Node, body: Node | undefined): boolean {
  const answer = /\breturn (true|false)\b/i.exec(body?.text ?? '')?.[1];
  const opposite = new RegExp(`\\breturn ${/^t/i.test(answer ?? '') ? 'false' : 'true'}\\b`, 'i');
  const attempt = handler.parent;
  return answer !== undefined && opposite.test(`${attempt?.text} ${attempt?.next?.text}`);
}

export function swallowsByClause(node: Node, catchesAll = false): boolean {
  if (node.type !== 'catch_clause' && node.type !== 'except_clause') return false;
  const body = node.children.find(isBlock);
  const caught = node.named.filter((part) => part !== body);
  const isCatchAll = catchesAll || caught.length === 0 || caught.some(({ text }) => ANY_ERROR.test(text));
  const error = caught.flatMap(({ tokens }) => tokens.filter(isName)).at(-1)?.text;
  return isCatchAll && discards(body, error) && !isProbe(node, body);
}

function handlersIn(source: ParsedFile): { node: Node; shown: Node }[] {
  const handlers = source.nodes.filter((node) => source.rules.swallowsError(node));
  return handlers
    .filter(
      (node) =>
        !handlers.some(
          (outer) => outer !== node && outer.holds(node) && statementOf(node) !== statementOf(outer),
        ),
    )
    .map((node) => ({ node, shown: node.child('function')?.child('property') ?? node }));
}

export function findSwallowedErrors(base: ParsedFile | undefined, source: ParsedFile): Suspicion[] {
  return added(handlersIn, base, source, { mayBeEdited: true }).map(({ node, shown }) => {
    const holder = functionAround(shown);
    const message =
      'This discards every error, so a real fault will pass unseen. Handle the one that you expect, and let the others through.';
    // A test that fails when the handler throws has tested the fallback.
    const body = node.children.find(isBlock) ?? argumentsOf(node).find(isFunction)?.child('body');
    const [probe] = body ? crashingIn(body) : [];
    return {
      ...findingAt('swallowed-error', shown, holder ? shownName(holder) : source.file, message),
      probe,
    };
  });
}
