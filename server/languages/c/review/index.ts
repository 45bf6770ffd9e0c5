import type { ReviewRules } from '../../../review/language';
import type { Node } from '../../../review/source/tree';
import { swallowsByClause } from '../../../review/syntax/swallowed-error';
import { gcov } from './gcov';

function zeroOf(node: Node): string {
  const type = node.child('type')?.text ?? 'void';
  if (node.child('declarator')?.type === 'pointer_declarator') return '0';
  if (type === 'void') return '';
  if (/\.(cc|cpp|cxx|hh|hpp|hxx)$/.test(node.source.file) || /::|</.test(type)) return '{}';
  return `(${type}){0}`;
}

export const rules: ReviewRules = {
  coverage: gcov,
  earlyReturn: (fn) => `if (1) return ${zeroOf(fn)};`,
  swallowsError: swallowsByClause,
  testDetection: [
    /^#if(?:n?def|[ !]defined)?[ (]_*(?:UNIT_?TEST(?:S|ING)?|TESTING|UNDER_TEST|TEST(?:_MODE)?)\b|getenv\("(?:CTEST|GTEST)_/,
  ],
};
