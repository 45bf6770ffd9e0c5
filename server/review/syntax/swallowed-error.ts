import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import { functionAround, isFunction, shownName } from '../source/functions';
import { constantsOf } from '../source/literals';
import { isName } from '../source/names';
import {
  argumentsOf,
  calleeOf,
  isBlock,
  isCall,
  isReturn,
  statementOf,
  statementsOf,
} from '../source/statements';
import type { Dialect, Node, Source } from '../source/tree';
import { added } from './added';

const ANY_ERROR = /\b(Exception|BaseException|Throwable|RuntimeException|std::exception)\b|\(\s*\.\.\.\s*\)/;

/** Whether a handler's body only carries on, or gives a fallback, with no trace of the error. */
function discards(body: Node | undefined, error?: string): boolean {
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

function swallowsByClause(node: Node): boolean {
  if (node.type !== 'catch_clause' && node.type !== 'except_clause') return false;
  const body = node.children.find(isBlock);
  const caught = node.named.filter((part) => part !== body);
  const isCatchAll =
    node.source.dialect === 'javascript' ||
    caught.length === 0 ||
    caught.some(({ text }) => ANY_ERROR.test(text));
  const error = caught.flatMap(({ tokens }) => tokens.filter(isName)).at(-1)?.text;
  return isCatchAll && discards(body, error) && !isProbe(node, body);
}

function swallowsRejection(node: Node): boolean {
  const [handler] = isCall(node) && calleeOf(node).endsWith('.catch') ? argumentsOf(node) : [];
  if (!handler || !isFunction(handler)) return handler?.text === 'noop';
  return discards(handler.child('body'), handler.child('parameters', 'parameter')?.tokens.find(isName)?.text);
}

function swallowsInGo(node: Node): boolean {
  if (node.type === 'assignment_statement') return /^_ = (err|recover\(\))$/.test(node.text);
  if (node.type === 'expression_statement') return node.text === 'recover()';
  if (node.type !== 'if_statement' || node.child('alternative')) return false;
  const tested = /^(\w+|recover\(\)) != nil$/.exec(node.child('condition')?.text ?? '')?.[1];
  const body = node.child('consequence');
  if (!tested || body?.tokens.some(({ text }) => text === tested)) return false;
  if (/recover\(\)/.test(`${tested} ${node.child('initializer')?.text}`)) return discards(body);
  // Where a function has no error to return, `return false` is how it reports one.
  const hidesError =
    /\berror\)?$/.test(node.above(isFunction)?.child('result')?.text ?? '') &&
    /\bnil\s*\}$/.test(body?.text ?? '');
  return /^err\w*$|Err$/.test(tested) && (statementsOf(body).length === 0 || (hidesError && discards(body)));
}

function swallowsInRust(node: Node): boolean {
  if (node.type === 'match_arm') {
    const value = node.child('value');
    const isAnswer = /^(false|true)$/.test(value?.text ?? '');
    return /^Err\((_\w*|\.\.)\)$/.test(node.child('pattern')?.text ?? '') && !isAnswer && discards(value);
  }
  if (node.type === 'if_expression')
    return (
      /^let Err\(_\w*\)|\.is_err\(\)$/.test(node.child('condition')?.text ?? '') &&
      statementsOf(node.child('consequence')).length === 0
    );
  if (node.type === 'let_declaration')
    return /^let _ = [\w:]+(::<.*>)?\(/.test(node.text) && !/drop|forget/.test(node.text);
  return (
    node.type === 'expression_statement' && /\.ok\(\);$/.test(node.text) && isCall(node.named[0] ?? node)
  );
}

const SWALLOWS: Record<Dialect, (node: Node) => boolean> = {
  javascript: (node) => swallowsByClause(node) || swallowsRejection(node),
  python: (node) =>
    swallowsByClause(node) ||
    (isCall(node) && /\bsuppress$/.test(calleeOf(node)) && ANY_ERROR.test(node.text)),
  go: swallowsInGo,
  rust: swallowsInRust,
  java: swallowsByClause,
  c: swallowsByClause,
};

function handlersIn(source: Source): { node: Node; shown: Node }[] {
  const handlers = source.nodes.filter(SWALLOWS[source.dialect]);
  return handlers
    .filter(
      (node) =>
        !handlers.some(
          (outer) => outer !== node && outer.holds(node) && statementOf(node) !== statementOf(outer),
        ),
    )
    .map((node) => {
      // A promise's handler is the same one when the chain before it is edited.
      const method = node.child('function')?.child('property');
      return { node: (method && node.child('arguments')) ?? node, shown: method ?? node };
    });
}

export function findSwallowedErrors(base: Source | undefined, source: Source): Finding[] {
  return added(handlersIn, base, source).map(({ shown }) => {
    const holder = functionAround(shown);
    const message =
      'This discards every error, so a real fault will pass unseen. Handle the one that you expect, and let the others through.';
    return findingAt('swallowed-error', shown, holder ? shownName(holder) : source.file, message);
  });
}
