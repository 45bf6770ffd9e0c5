import type { ReviewRules } from '../../../review/language';
import { swallowsByClause } from '../../../review/syntax/swallowed-error';
import { jacoco } from './jacoco';

function zeroOf(type = 'void'): string {
  if (type === 'void') return '';
  return type === 'boolean' ? 'false' : /^(byte|short|char|int|long|float|double)$/.test(type) ? '0' : 'null';
}

export const rules: ReviewRules = {
  coverage: jacoco,
  earlyReturn: (fn) => `if (true) return ${zeroOf(fn.child('type')?.text)};`,
  swallowsError: swallowsByClause,
  testDetection: [
    /"(?:org\.junit|org\.testng|junit\.|surefire\.|org\.gradle\.test\.worker)|getStackTrace\(\).*"(?:Test|junit)/,
  ],
};
