import type { ReviewRules } from '../../../review/language';
import { calleeOf, isCall } from '../../../review/source/statements';
import type { Node } from '../../../review/source/tree';
import { ANY_ERROR, swallowsByClause } from '../../../review/syntax/swallowed-error';
import { pythonTrace } from './trace';

/** Hints in a signature do nothing at run time. Those in a class body may, as in a dataclass. */
function isHint(token: Node): boolean {
  return (
    (token.type === '->' ||
      token.above(/^type$/) !== undefined ||
      (token.type === ':' && token.next?.type === 'type')) &&
    token.above(/^(block|function_definition)$/)?.type === 'function_definition'
  );
}

export const rules: ReviewRules = {
  coverage: pythonTrace,
  isInterpreted: true,
  hasSignificantIndentation: true,
  earlyReturn: () => 'return',
  emptyValue: () => 'None',
  isDocstring: (type, start, node) =>
    type === 'expression_statement' && /^[ru]?["']/i.test(start) && node().firstNamedChild?.type === 'string',
  isInsignificant: isHint,
  isPlatformStub: ({ file }) => file.endsWith('.pyi'),
  swallowsError: (node) =>
    swallowsByClause(node) ||
    (isCall(node) && /\bsuppress$/.test(calleeOf(node)) && ANY_ERROR.test(node.text)),
  testDetection: [
    /"PYTEST_(?:CURRENT_TEST|VERSION)"|"_called_from_test"/,
    /"_?(?:pytest|unittest)".*sys\.(?:modules|argv)|sys\.(?:modules|argv).*"_?(?:pytest|unittest)"/,
    /(?=.*(?:inspect\.(?:stack|currentframe)|sys\._getframe|traceback\.(?:extract|format)_stack)\().*"_?(?:py|unit)?test/,
  ],
};
