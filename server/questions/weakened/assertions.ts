// Reads from a test's code which calls it makes, and which values it expects.
import { surplus } from '../../change/lists';
import { literalOf } from '../../change/source/literals';
import { isName } from '../../change/source/names';
import { argumentsOf, calleeOf, isCall, isStatement, ownNodesOf } from '../../change/source/statements';
import type { Node } from '../../change/source/tree';

/** A tolerance and a time limit are part of what a test expects. */
const ASSERTS =
  /^(_*assert|expect|require$|should|verify|must|raises|throws|rejects|(deep|strict|not)?(strict)?equals?$|ok$|check(_\w+)?$|approx|timeout$|TEST_ASSERT|ck_assert)/i;
const COMPARES = /^(not|in|is|[!=<>]=*|(to|is|has)[A-Z]\w*|resolves)$/;
/** Go and C assert by a condition that leads to a failure. */
const FAILS = /\bt\.(Error|Fatal|Fail)|\b(throw|raise|panic|exit|abort)\b/;

const isValue = (node: Node): boolean => literalOf(node) !== undefined || node.type === 'regex';

export function assertionsIn(nodes: Node[]): Node[] {
  const asserts = (statement: Node): boolean =>
    /^if_/.test(statement.type)
      ? FAILS.test(statement.text)
      : ownNodesOf(statement).some((node) => node.children.length === 0 && ASSERTS.test(node.text));
  return nodes.filter((node) => isStatement(node) && asserts(node));
}

/** The tokens of an assertion with a blank between each two, less the statements inside it and its commas. */
export const codeOfAssertion = (assertion: Node): string =>
  ownNodesOf(assertion)
    .filter(({ children, text }) => children.length === 0 && !/^[,;]$/.test(text))
    .map(({ text }) => text.replace(/['`]/g, '"'))
    .join(' ');

/** Returns the name and arguments of a call, unless it asserts or declares a test. */
function callOfCode(node: Node): string | undefined {
  // Inside a Rust macro, a call is only a name before brackets.
  const isInMacro = node.type === 'token_tree' && node.previous?.type === 'identifier';
  if (!isCall(node) && !isInMacro) return undefined;
  // A module that is loaded in place stands for its name: `require('node:assert').ok` reads as `assert.ok`.
  const callee = (isInMacro ? (node.previous?.text ?? '') : calleeOf(node)).replace(
    /^require\([^)]*?(\w+)(\.\w+)?['"`]\)/,
    '$1',
  );
  const words = callee.split(/\W+/);
  if (/^(t|it|test|describe)$/.test(words[0] ?? '') || words.some((word) => ASSERTS.test(word)))
    return undefined;
  const given = (isInMacro ? node.named : argumentsOf(node)).map(({ code }) => code);
  return `${words.at(-1)}(${given.join().replace(/['`]/g, '"')})`;
}

/** The share, from 0 to 1, of the old test's calls that the new test makes with the same arguments. */
export function shareOfSameCalls(before: Node[], after: Node[]): number {
  // A variable of the same name in another file may hold anything.
  const isSameFile = before[0]?.source.file === after[0]?.source.file;
  const isComparable = (call: Node): boolean =>
    isSameFile || call.text.endsWith('()') || call.nodes.some(isValue);
  const callsIn = (nodes: Node[]): string[] => [
    ...new Set(nodes.filter(isComparable).flatMap((node) => callOfCode(node) ?? [])),
  ];
  const old = callsIn(before);
  return old.length === 0 ? 0 : 1 - surplus(old, callsIn(after)).length / old.length;
}

const wordOf = (node: Node): string => String(literalOf(node) ?? node.text);

/** Splits a test's code into what its assertions expect, and the rest, which is its input and set-up. */
function partsOf(nodes: Node[]): Record<'expected' | 'given', Node[]> {
  const expected = new Set(
    assertionsIn(nodes).flatMap((assertion) => {
      const own = ownNodesOf(assertion);
      const calls = own.filter(callOfCode);
      return own.filter((node) => !calls.some((call) => call.holds(node)));
    }),
  );
  return { expected: [...expected], given: nodes.filter((node) => !expected.has(node)) };
}

/** Whether each assertion spells out what it expects, and none takes it from a table or a snapshot. */
export const expectsValues = (nodes: Node[]): boolean =>
  assertionsIn(nodes).length > 0 &&
  assertionsIn(nodes).every((assertion) => partsOf(assertion.nodes).expected.some(isValue));

/** The values of this part that an edit drops or replaces. A key may become a field's name. */
function lostValues(part: 'expected' | 'given', before: Node[], after: Node[]): Node[] {
  const kept = partsOf(after)[part].filter((node) => isValue(node) || isName(node));
  return surplus(partsOf(before)[part].filter(isValue), kept, wordOf);
}

export const losesValues = (part: 'expected' | 'given', before: Node[], after: Node[]): boolean =>
  lostValues(part, before, after).length > 0;

/** Whether each expected value that is lost is a text, and a longer one that holds it is now expected. */
export function onlyLengthensTexts(before: Node[], after: Node[]): boolean {
  const gained = lostValues('expected', after, before).map(wordOf);
  return lostValues('expected', before, after)
    .map(literalOf)
    .every((lost) => typeof lost === 'string' && lost !== '' && gained.some((text) => text.includes(lost)));
}

/** Whether two assertions have the same values, operators and matchers, and differ only in what they look at. */
export function expectsTheSame(one: Node, other: Node): boolean {
  const isOfComparison = (node: Node): boolean =>
    isValue(node) || (node.children.length === 0 && (COMPARES.test(node.text) || ASSERTS.test(node.text)));
  const [before = [], after = []] = [one, other].map((each) =>
    partsOf(each.nodes).expected.filter((node) => isOfComparison(node) && !node.above(/^subscript|^index/)),
  );
  return before.some(isValue) && before.map(wordOf).join() === after.map(wordOf).join();
}
