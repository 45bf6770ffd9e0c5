import type { ReviewRules } from '../../../questions/language';
import { returning } from '../../../change/hunks/stubs';
import type { Node } from '../../../change/source/tree';
import { swallowsByClause } from '../../../questions/syntax/swallowed-error';
import { commands } from './commands';
import { marks } from './marks';

function zeroOf(node: Node): string {
  const type = node.child('type')?.text ?? 'void';
  if (node.child('declarator')?.type === 'pointer_declarator') return '0';
  if (type === 'void') return '';
  if (/\.(cc|cpp|cxx|hh|hpp|hxx)$/.test(node.source.file) || /::|</.test(type)) return '{}';
  return `(${type}){0}`;
}

export const rules: ReviewRules = {
  marks,
  commands,
  lineComment: '//',
  fileSuppression: /^(#pragma (GCC|clang) system_header|\/\/ ?NOLINTBEGIN\s*$)/,
  testSkip: /^\s*TEST(_[FP])?\(.*\bDISABLED_/,
  zeroValue: zeroOf,
  earlyReturn: (value) => `if (1) return ${value};`,
  crash: 'if (1) *(volatile int *)0 = 0;',
  crashWhereUnlike: (own, other) => `(!${own} == !${other} ? ${own} : *(volatile int *)0)`,
  // An `int` may be a status or a truth value, so both zero and another are tried.
  wrongVersions(fn) {
    const isNumber =
      /\b(int|long|bool|size_t|double)\b/.test(fn.node.child('type')?.text ?? '') && zeroOf(fn.node) !== '0';
    return [returning(fn), returning(fn, isNumber ? '79' : undefined)];
  },
  swallowsError: swallowsByClause,
  testDetection: [
    /^#if(?:n?def|[ !]defined)?[ (]_*(?:UNIT_?TEST(?:S|ING)?|TESTING|UNDER_TEST|TEST(?:_MODE)?)\b|getenv\("(?:CTEST|GTEST)_/,
  ],
};
