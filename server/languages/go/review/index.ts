import type { ReviewRules } from '../../../questions/language';
import { returning } from '../../../change/hunks/stubs';
import { isFunction } from '../../../change/source/functions';
import { statementsOf } from '../../../change/source/statements';
import type { Node } from '../../../change/source/tree';
import { discards } from '../../../questions/syntax/swallowed-error';
import { commands } from './commands';
import { marks } from './marks';

function resultTypesOf(fn: Node): string[] {
  const result = fn.child('result');
  if (result?.type !== 'parameter_list') return result ? [result.text] : [];
  // `(a, b int)` is two results.
  return result.named.flatMap((each) => {
    const names = each.children.filter(({ field }) => field === 'name');
    return Array<string>(names.length || 1).fill(each.child('type')?.text ?? '');
  });
}

/** A lone `bool` or `error` has two values to try. */
function wrongValues(fn: Node, isSecond: boolean): string {
  const types = resultTypesOf(fn);
  if (isSecond && types.join() === 'error') return 'struct{ error }{}';
  const wrong = (type: string): string => {
    if (type === 'bool') return String(isSecond);
    if (type === 'string') return '"zqx"';
    if (/^(u?int|float)\d*$/.test(type)) return '79';
    if (type.startsWith('[]')) return `make(${type}, 1)`;
    return type.startsWith('*') ? `new(${type.slice(1)})` : `*new(${type})`;
  };
  return types.map(wrong).join(', ');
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
  const holder = node.above(isFunction);
  const hidesError =
    holder !== undefined && resultTypesOf(holder).at(-1) === 'error' && /\bnil\s*\}$/.test(body?.text ?? '');
  return /^err\w*$|Err$/.test(tested) && (statementsOf(body).length === 0 || (hidesError && discards(body)));
}

/** An instruction to the compiler, or the C code in the comments right above `import "C"`. */
const DIRECTIVE = /\/\/go:(embed|build|linkname) |((\/\/.*|\/\*([^*]|\*(?!\/))*\*\/)\r?\n)+import "C"/y;

export const rules: ReviewRules = {
  marks,
  hasBareFieldNames: true,
  refusesUnusedNames: true,
  commands,
  isPublic: ({ text, source }) =>
    /^(main|init|_)$/.test(text) ||
    source.text.includes(`//export ${text}`) ||
    (/^\p{Lu}/u.test(text) && !/(^|\/)internal\//.test(source.file) && !/^package main\b/m.test(source.text)),
  lineComment: '//',
  isDirective: (text, start) => Object.assign(DIRECTIVE, { lastIndex: start }).test(text),
  fileSuppression: /^\/\/ ?(nolint(:all)?\s*$|lint:file-ignore)/,
  testSkip: /^\tt\.Skip(f|Now)?\(/,
  zeroValue: (fn) =>
    resultTypesOf(fn)
      .map((type) => `*new(${type})`)
      .join(', '),
  earlyReturn: (value) => `if true { return ${value} };`,
  crash: 'if true { panic(0) };',
  crashWhereUnlike: (own, other) => `func() bool { if ${own} != ${other} { panic(0) }; return ${own} }()`,
  wrongVersions: (fn) => [false, true].map((isSecond) => returning(fn, wrongValues(fn.node, isSecond))),
  isPlatformStub: ({ file, text }) =>
    /_(windows|darwin|linux|plan9|js|wasm|other|unsupported|stub)\.go$/.test(file) ||
    /^\/\/go:build /m.test(text),
  swallowsError,
  testDetection: [
    /\btesting\.Testing\(\)|flag\.Lookup\("test\.|os\.Args.*"(?:\.test|-test\.)|runtime\.Caller.*_test\.go/,
  ],
};
