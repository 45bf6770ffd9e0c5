import type { ReviewRules } from '../../../questions/language';
import { untypedWrongVersions } from '../../../change/hunks/stubs';
import { CLASS, isFunction } from '../../../change/source/functions';
import { isName } from '../../../change/source/names';
import { argumentsOf, calleeOf, isCall } from '../../../change/source/statements';
import type { Node } from '../../../change/source/tree';
import { discards, swallowsByClause } from '../../../questions/syntax/swallowed-error';
import { skipTypeCheck } from '../unchecked';
import { commands } from './commands';
import { marks } from './marks';
import { isPublic } from './public';
import { witness } from './witness';

const isTyped = ({ source }: Node): boolean => /\.[cm]?tsx?$/.test(source.file);

/** One after a statement or a member is a matter of style. The one in `if (a);` is the whole body. */
function isNeedlessSemicolon({ parent, next }: Node): boolean {
  if (parent?.type === 'empty_statement') return !/^(body|consequence)$/.test(parent.field ?? '');
  return !next || /^(object_type|(interface|class)_body)$/.test(parent?.type ?? '');
}

const isDecorated = (node: Node | undefined): boolean => node?.child('decorator') !== undefined;

/** TypeScript passes the type of a decorated parameter or property to frameworks, which validate or inject by it. */
function isReadByDecorator(token: Node): boolean {
  const typed = token.above(/^type_annotation$/)?.parent;
  if (token.type !== 'type_identifier' || token.above(/^type_arguments$/)) return false;
  const owner = typed?.parent?.parent?.child('name')?.text === 'constructor' ? typed.above(CLASS) : undefined;
  // The decorator of an exported class belongs to the export.
  return [typed, owner, owner?.parent].some(isDecorated);
}

function swallowsRejection(node: Node): boolean {
  const [handler] = isCall(node) && calleeOf(node).endsWith('.catch') ? argumentsOf(node) : [];
  if (!handler || !isFunction(handler)) return handler?.text === 'noop';
  return discards(handler.child('body'), handler.child('parameters', 'parameter')?.tokens.find(isName)?.text);
}

const STAND_INS = ['"zqx"', '7919', '["zqx"]', '{ zqx: 1 }'];
const SPOILED = [
  'v === true ? false',
  'typeof v === "string" ? "zqx"',
  'typeof v === "number" ? 7919',
  'Array.isArray(v) ? ["zqx"]',
  'v && v.constructor === Object ? { zqx: 1 } : v',
].join(' : ');

export const rules: ReviewRules = {
  marks,
  isInterpreted: true,
  commands,
  witness,
  isPublic,
  lineComment: '//',
  skipTypeCheck,
  fileSuppression:
    /^\s*(\/\/|\/\*+)\s*(@ts-nocheck|eslint-disable\s*(\*\/|--)|biome-ignore-all|(istanbul|c8|v8) ignore file)/,
  testSkip:
    /^\s*((it|test|describe)(\.\w+)?\.(skip|failing|fails)\b|x(it|test|describe)\(|(it|test)\(.*\{ (skip|todo): (true|['"]))/,
  zeroValue: () => 'undefined',
  earlyReturn: (value, fn) =>
    isTyped(fn) ? `if (1 as number) return ${value} as never;` : `if (1) return ${value};`,
  inPlaceOf: (value, fn) => [
    isTyped(fn) ? `((1 as number) ? (${value} as never) : ` : `(1 ? ${value} : `,
    ')',
  ],
  crash: 'if (Boolean(1)) throw 0;',
  crashWhereUnlike: (own, other) => `(!${own} === !${other} ? ${own} : (() => { throw 0; })())`,
  wrongVersions: (fn) =>
    untypedWrongVersions(
      fn,
      isTyped(fn.node) ? `((v: any): any => ${SPOILED})` : `((v) => ${SPOILED})`,
      STAND_INS,
    ),
  isInsignificant: (token) =>
    (token.type === ';' && isNeedlessSemicolon(token)) ||
    (token.above(/^type_(annotation|arguments|parameters)$/) !== undefined && !isReadByDecorator(token)),
  isDirective: (text, start) => /^\/[/*]+\s*@jsx\w*\s/.test(text.slice(start, start + 40)),
  isErased: (statement) =>
    isTyped(statement) &&
    /^(export )?(declare |interface \w|type [\w{*])|^import type /.test(
      statement.source.text.slice(statement.start, statement.start + 20),
    ),
  swallowsError: (node) => swallowsByClause(node, true) || swallowsRejection(node),
  testDetection: [
    /env[.["]+(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)\b/,
    /typeof[ (](?:global(?:This)?\.)?(?:jest|vi|describe|it)[!=]=|global(?:This)?\.(?:jest|describe|it|__vitest\w+)\b/,
    /(?:\.stack|process\.(?:argv|execArgv)|require\.main|npm_lifecycle_event)\b.*["/](?:[\w\\./-]*[\\./_-])?(?:tests?|spec|jest|vitest|mocha)\b(?<!argv(?:\[[2-9]\]===?|\.includes\()"test)/,
  ],
};
