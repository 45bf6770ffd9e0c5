import type { ReviewRules } from '../../../review/language';
import { isFunction } from '../../../review/source/functions';
import { statementsOf } from '../../../review/source/statements';
import type { Node } from '../../../review/source/tree';
import { discards } from '../../../review/syntax/swallowed-error';
import { goCover } from './cover';

function zeroReturn(node: Node): string {
  const result = node.child('result');
  if (!result || result.named.some((each) => each.type === 'parameter_declaration' && each.child('name')))
    return 'return';
  const types = result.type === 'parameter_list' ? result.named : [result];
  return `return ${types.map(({ text }) => `*new(${text})`).join(', ')}`;
}

function swallowsError(node: Node): boolean {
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

export const rules: ReviewRules = {
  coverage: goCover,
  hasBareFieldNames: true,
  refusesUnusedNames: true,
  earlyReturn: (fn) => `if true { ${zeroReturn(fn)} };`,
  isPlatformStub: ({ file, text }) =>
    /_(windows|darwin|linux|plan9|js|wasm|other|unsupported|stub)\.go$/.test(file) ||
    /^\/\/go:build /m.test(text),
  swallowsError,
  testDetection: [
    /\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args.*"(?:\.test|-test\.)|runtime\.Caller.*_test\.go/,
  ],
};
