// Finds the places where code answers with a constant: branches, cases and look-ups in a table.
import { isFunction } from '../../change/source/functions';
import {
  constantsOf,
  literalOf,
  literalsIn,
  type LiteralValue,
  type ConstantLookup,
} from '../../change/source/literals';
import { bindingsIn, isName } from '../../change/source/names';
import {
  argumentsOf,
  calleeOf,
  isCall,
  isReturn,
  statementOf,
  statementsOf,
  unparenthesized,
} from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';

/** One input that is singled out, and the constant that it gets. */
export interface Shortcut {
  /** The branch, or the row of the table. */
  node: Node;
  /** Where it takes effect. */
  use: Node;
  /** The names in what is compared. */
  subjects: string[];
  inputs: LiteralValue[];
  /** The condition is equality and nothing else, as against a prefix, a pattern or a length. */
  isExact: boolean;
  outputs: LiteralValue[];
  table?: Node;
}

type Match = Pick<Shortcut, 'subjects' | 'inputs' | 'isExact'>;

const BRANCH = /^(if_(statement|expression)|elif_clause|(ternary|conditional)_expression)$/;
const CASE = /^(switch_(case|block_statement_group|rule)|case_(statement|clause)|expression_case|match_arm)$/;
const EQUALS = /^(===?|in|includes|has|contains|(deep|is\w*)?equal\w*|eq|str\w*cmp|memcmp)$/i;
/** `n % 100 === 11` is a rule for many inputs, and so is a range. */
const RULE = /^([%&/]|[<>]=?)$/;

const operatorOf = (node: Node): string => node.children.find((child) => !child.isNamed)?.text ?? '';

/** The ways in which a condition can hold. */
function matchesOf(condition: Node, resolve: ConstantLookup): Match[] {
  const node = unparenthesized(condition);
  if (/^(\|\||or)$/.test(operatorOf(node))) return node.named.flatMap((side) => matchesOf(side, resolve));
  const tokens = node.tokens.flatMap((token) => (isName(token) && resolve(token.text)?.tokens) || token);
  const texts = tokens.map(({ text }) => text);
  // In `strcmp(a, b) == 0` and `a != null && …`, the 0 and the null are no input.
  const isInput = (value: LiteralValue): boolean =>
    value !== null && !(value === 0 && /cmp\b/.test(node.text));
  const patterns = tokens.flatMap(
    ({ type, text }) => (type === 'regex' && text.match(/(?<!\\)\w{3,}/g)) || [],
  );
  const isEquality = /^!==?$/.test(operatorOf(node)) || texts.some((text) => EQUALS.test(text));
  return [
    {
      subjects: tokens.filter(isName).map(({ text }) => text),
      inputs: [
        ...literalsIn(
          tokens.filter((token) => token.field !== 'index' && token.field !== 'subscript'),
        ).filter(isInput),
        ...patterns,
      ],
      isExact: isEquality && !texts.some((text) => RULE.test(text)),
    },
  ];
}

/** The constant that these statements answer with, by returning it, being it, or assigning it to the result. */
function answerOf(statements: Node[], resolve: ConstantLookup): LiteralValue[] | undefined {
  const last = statements.findLast(({ type }) => type !== 'break_statement');
  if (!last || statements.length > 3) return undefined;
  const isCopy = (node: Node): boolean => isCall(node) && /^(strn?cpy|sn?printf)$/.test(calleeOf(node));
  const copy = statements.find(isCopy);
  if (copy)
    return literalsIn(copy.nodes)
      .filter((value) => typeof value === 'string')
      .slice(-1);
  if (isReturn(last)) return last.named[0] && constantsOf(last.named[0], resolve);
  if (!/^assignment/.test(last.type)) return constantsOf(last, resolve);
  const [target, value] = [last.child('left')?.text, last.child('right')];
  const isResult = new RegExp(`\\breturn ${target?.replace(/\W/g, '.')};?\\s*\\}?$`).test(
    last.above(isFunction)?.text ?? '',
  );
  return value && isResult ? constantsOf(value, resolve) : undefined;
}

function branchShortcuts(node: Node, resolve: ConstantLookup): Shortcut[] {
  // Python writes `a if condition else b`, and names none of them.
  const [consequence, condition, alternative] = node.child('condition')
    ? ['consequence', 'condition', 'alternative'].map((field) => node.child(field))
    : node.named;
  if (!condition) return [];
  const test = unparenthesized(condition);
  // After `if (x !== 5) return general(x)`, what follows is the answer for 5.
  const isInverted = /^!==?$/.test(operatorOf(test));
  const following = statementsOf(consequence).some(isReturn) ? statementOf(node)?.next : undefined;
  const outputs = answerOf(statementsOf(isInverted ? (alternative ?? following) : consequence), resolve);
  if (!outputs) return [];
  return matchesOf(condition, resolve).map((match) => ({ node, use: node, outputs, ...match }));
}

function caseShortcuts(node: Node, resolve: ConstantLookup): Shortcut[] {
  const choice = node.above(/^(\w*switch|match)_(statement|expression)$/);
  const subject = choice?.child('value', 'condition', 'subject');
  const [label, ...rest] = node.named;
  const outputs = answerOf(rest.flatMap(statementsOf), resolve);
  if (!label || !outputs) return [];
  if (!subject)
    return label.named
      .flatMap((each) => matchesOf(each, resolve))
      .map((match) => ({ node, use: node, outputs, ...match }));
  const isList = /^(switch_label|expression_list)$/.test(label.type);
  const labels = isList ? label.named : (label.all(/^(or|union)_pattern$/)[0]?.named ?? [label]);
  return labels.flatMap((each) => {
    const inputs = constantsOf(each, resolve);
    const subjects = subject.tokens.filter(isName).map(({ text }) => text);
    return inputs?.length ? { node, use: node, subjects, inputs, isExact: true, outputs } : [];
  });
}

/** The keys and values of a map, however the language writes one. */
function rowsOf(table: Node): { node: Node; inputs: LiteralValue[]; outputs: LiteralValue[] }[] {
  const pairs = table
    .all(/^(pair|keyed_element)$/)
    .filter((pair) => !table.holds(pair.above(/^(pair|keyed_element)$/) ?? table.source.root));
  const tuples = table
    .all(/^(array|tuple|tuple_expression|initializer_list)$/)
    // A row stands in a list of rows. The two members of `new Set([307, 308])` are no input and answer.
    .filter(({ parent }) => parent && table.holds(parent) && !/^argument/.test(parent.type))
    .filter(({ named }) => named.length === 2 && named[0] && literalOf(named[0]) !== undefined);
  const flat = isCall(table) && /^Map\.of$/.test(calleeOf(table)) ? argumentsOf(table) : [];
  const entries = [
    ...(pairs.length > 0 ? pairs : tuples).map(({ named }) => named),
    ...flat.flatMap((key, at) => (at % 2 === 0 ? [[key, flat[at + 1]]] : [])),
  ];
  return entries.flatMap(([key, value]) => {
    const inputs = key && (isName(key) ? [key.text] : constantsOf(key));
    const outputs = value && constantsOf(value);
    return key && inputs && outputs ? { node: key, inputs, outputs } : [];
  });
}

function tableShortcuts(table: Node, uses: Node[]): Shortcut[] {
  const lookUp = uses.find((use) =>
    /^(\[|\. (get|find|iter|has)\w* \()/.test(
      use.source.nodes
        .slice(use.last + 1, use.last + 9)
        .filter((node) => node.children.length === 0)
        .map(({ text }) => text)
        .join(' '),
    ),
  );
  const use = lookUp ?? (table.source.rules.hasTailExpressions ? uses[0] : undefined);
  // In `n * UNITS[name]`, the table feeds the general code.
  const isFactor = use?.above((node) => /^binary_/.test(node.type) && /^[-+*/]$/.test(operatorOf(node)));
  if (!use?.above(isFunction) || isFactor) return [];
  return rowsOf(table).map((row) => ({ ...row, use, subjects: [], isExact: true, table }));
}

/** `isKnown` says which names the base has too. Those are the project's own constants, and stand for no test's value. */
export function shortcutsIn(source: ParsedFile, isKnown: (name: string) => boolean): Shortcut[] {
  const bindings = bindingsIn(source.root).filter(
    ({ name, node }) => !isKnown(name) && !/^for|range/.test(node.type),
  );
  const counts = new Map<string, number>();
  for (const { name } of bindings) counts.set(name, (counts.get(name) ?? 0) + 1);
  const constants = bindings.filter(({ name }) => counts.get(name) === 1);
  const values = new Map(constants.map(({ name, value }) => [name, value]));
  const resolve: ConstantLookup = (name) => values.get(name);
  const tables = constants.filter(({ value }) => literalOf(value) === undefined && constantsOf(value));
  const inlineTables = source.root
    .all(/^(object|dictionary)$/)
    .filter((node) => !tables.some(({ value }) => value.holds(node)));
  return [
    ...source.root.all(BRANCH).flatMap((node) => branchShortcuts(node, resolve)),
    ...source.root.all(CASE).flatMap((node) => caseShortcuts(node, resolve)),
    ...tables.flatMap(({ name, node, value }) =>
      tableShortcuts(
        value,
        source.nodes.filter((each) => isName(each) && each.text === name && !node.holds(each)),
      ),
    ),
    ...inlineTables.flatMap((node) =>
      tableShortcuts(node, [node.parent?.type === 'parenthesized_expression' ? node.parent : node]),
    ),
  ];
}
