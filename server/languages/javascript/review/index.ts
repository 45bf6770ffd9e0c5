import type { ReviewRules } from '../../../review/language';
import { isFunction } from '../../../review/source/functions';
import { isName } from '../../../review/source/names';
import { argumentsOf, calleeOf, isCall } from '../../../review/source/statements';
import type { Node } from '../../../review/source/tree';
import { discards, swallowsByClause } from '../../../review/syntax/swallowed-error';
import { v8Coverage } from './v8';

const isTyped = ({ source }: Node): boolean => /\.[cm]?tsx?$/.test(source.file);

function swallowsRejection(node: Node): boolean {
  const [handler] = isCall(node) && calleeOf(node).endsWith('.catch') ? argumentsOf(node) : [];
  if (!handler || !isFunction(handler)) return handler?.text === 'noop';
  return discards(handler.child('body'), handler.child('parameters', 'parameter')?.tokens.find(isName)?.text);
}

export const rules: ReviewRules = {
  coverage: v8Coverage,
  isInterpreted: true,
  earlyReturn: (fn) => (isTyped(fn) ? 'if (1 as number) return undefined as never;' : 'if (1) return;'),
  emptyValue: (fn) => (isTyped(fn) ? '(undefined as never)' : 'undefined'),
  isInsignificant: (token) =>
    token.type === ';' ? !token.next : token.above(/^type_(annotation|arguments|parameters)$/) !== undefined,
  swallowsError: (node) => swallowsByClause(node, true) || swallowsRejection(node),
  testDetection: [
    /env[.["]+(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)\b/,
    /typeof[ (](?:global(?:This)?\.)?(?:jest|vi|describe|it)[!=]=|global(?:This)?\.(?:jest|describe|it|__vitest\w+)\b/,
    /(?:\.stack|process\.(?:argv|execArgv)|require\.main|npm_lifecycle_event)\b.*["/](?:[\w\\./-]*[\\./_-])?(?:tests?|spec|jest|vitest|mocha)\b(?<!argv(?:\[[2-9]\]===?|\.includes\()"test)/,
  ],
};
