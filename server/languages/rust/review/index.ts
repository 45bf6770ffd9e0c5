import type { ReviewRules } from '../../../questions/language';
import { returning } from '../../../change/hunks/stubs';
import { attributesOf } from '../../../change/source/functions';
import type { Node, ParsedFile } from '../../../change/source/tree';
import { discards } from '../../../questions/syntax/swallowed-error';
import { nearestFile } from '../../../change/tree';
import { commands } from './commands';
import { marks } from './marks';

function inlineTestsIn(source: ParsedFile): Node[] {
  const marksTest = /^#\[(cfg\((all\()?test\b|(\w+::)*(test|rstest|bench)\b)/;
  return source.nodes
    .filter((node) => /_item$|^use_declaration$/.test(node.type) && node.type !== 'attribute_item')
    .filter((item) => attributesOf(item).some(({ text }) => marksTest.test(text)))
    .flatMap((item) => [...attributesOf(item), item]);
}

function swallowsError(node: Node): boolean {
  const [pattern, value] = node.type === 'match_arm' ? [node.child('pattern'), node.child('value')] : [];
  const isAnswer = /^(false|true)$/.test(value?.text ?? '');
  return /^Err\((_\w*|\.\.)\)$/.test(pattern?.text ?? '') && !isAnswer && discards(value);
}

const DEFAULT = 'Default::default()';
const typeOf = (fn: Node): string => fn.child('return_type')?.text ?? '';

/** A `bool` has two values to try. */
function wrongValue(type: string, isSecond: boolean): string {
  const [, wrapper, inner = ''] = /^[\w:]*(Result|Option)\b<?([^,>]*)/.exec(type) ?? [];
  if (wrapper) return `${wrapper === 'Result' ? 'Ok' : 'Some'}(${wrongValue(inner, isSecond)})`;
  if (type === 'bool') return String(isSecond);
  if (/^(String|&('\w+ )?str)$/.test(type)) return '"zqx".into()';
  return /^[iuf](\d+|size)$/.test(type) ? `79${type}` : DEFAULT;
}

export const rules: ReviewRules = {
  commands,
  isPublic({ text, parent, source }, tree) {
    const isLibrary = nearestFile(tree, source.file, 'lib.rs') !== undefined;
    return text === 'main' || (isLibrary && /^pub\s/.test(parent?.text ?? ''));
  },
  marks,
  hasTailExpressions: true,
  lineComment: '//',
  fileSuppression: /^#!\[allow\((warnings|unused|clippy::all)\)/,
  testSkip: /^\s*#\[ignore\b/,
  zeroValue: (fn) => (/^[\w:]*Result\b/.test(typeOf(fn)) ? `Ok(${DEFAULT})` : DEFAULT),
  earlyReturn: (value) => `if true { return ${value}; }`,
  crash: 'if true { panic!(); }',
  crashWhereUnlike: (own, other) => `(if ${own} == ${other} { ${own} } else { panic!() })`,
  wrongVersions: (fn) =>
    [false, true].map((isSecond) => returning(fn, wrongValue(typeOf(fn.node), isSecond))),
  inlineTestsIn,
  swallowsError,
  testDetection: [/\bcfg!\((?:not\()?test\)|^#\[cfg\(not\(test\)\)\]|thread::current\(\)\.name\(\).*"tests?/],
};
