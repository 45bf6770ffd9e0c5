import type { ReviewRules } from '../../../questions/language';
import { returning } from '../../../change/hunks/stubs';
import { swallowsByClause } from '../../../questions/syntax/swallowed-error';
import { commands } from './commands';
import { marks } from './marks';

function zeroOf(type = 'void'): string {
  if (type === 'void') return '';
  return type === 'boolean' ? 'false' : /^(byte|short|char|int|long|float|double)$/.test(type) ? '0' : 'null';
}

/** A `boolean` has two values to try. */
function wrongValue(type: string | undefined, isSecond: boolean): string {
  const collection = /^(List|Set|Map)</.exec(type ?? '')?.[1];
  if (collection) return `java.util.Collections.empty${collection}()`;
  if (type === 'boolean' || type === 'Boolean') return String(isSecond);
  return type === 'String' ? '"zqx"' : zeroOf(type) === '0' || type === 'Integer' ? '79' : zeroOf(type);
}

export const rules: ReviewRules = {
  commands,
  marks,
  lineComment: '//',
  fileSuppression: /^(@SuppressWarnings\("(all|PMD)"\)|\/\/ ?CHECKSTYLE[:.]OFF\s*$)/,
  testSkip: /^\s*@(Disabled|Ignore)\b/,
  zeroValue: (fn) => zeroOf(fn.child('type')?.text),
  earlyReturn: (value) => `if (true) return ${value};`,
  crash: 'if (true) throw new Error();',
  crashWhereUnlike: (own, other) => `(${own} == ${other} ? ${own} : (new boolean[0])[0])`,
  wrongVersions: (fn) =>
    [false, true].map((isSecond) => returning(fn, wrongValue(fn.node.child('type')?.text, isSecond))),
  swallowsError: swallowsByClause,
  testDetection: [
    /"(?:org\.junit|org\.testng|junit\.|surefire\.|org\.gradle\.test\.worker)|getStackTrace\(\).*"(?:Test|junit)/,
  ],
};
