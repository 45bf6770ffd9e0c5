// Compares the two versions of some test code.
import { surplus } from '../../change/lists';
import { literalOf, literalsIn, type LiteralValue } from '../../change/source/literals';
import { IMPORT, isName } from '../../change/source/names';
import { calleeOf, isCall, isStatement, ownNodesOf } from '../../change/source/statements';
import type { Node } from '../../change/source/tree';

const ASSERTS =
  /^(_*assert|expect|require$|should|verify|check|must|raises|fail|throws|rejects|(deep|strict|not)?(strict)?equals?$|ok$|TEST_ASSERT|ck_assert)/i;
/** Ways to make a test end early, or survive a failure. */
const ESCAPES =
  /^(return|try|catch|except|suppress|recover|continue|if|\|\||or|x?fail(s|ing)?|todo|[sS]kip\w*|assume\w+|should_panic|expectedFailure)$/;

const codeOf = (nodes: Node[]): string =>
  nodes
    .filter(({ children }) => children.length === 0)
    .map(({ text }) => text.replace(/["'`]/g, '"'))
    .filter((text) => !/^[,;]$/.test(text))
    .join(' ');

export function assertionsIn(nodes: Node[]): string[] {
  return nodes.filter(isStatement).flatMap((statement) => {
    const own = ownNodesOf(statement);
    // Go asserts by a condition that leads to `t.Error`.
    const isGuarding =
      /^if_/.test(statement.type) &&
      /\bt\.(Error|Fatal|Fail)|\b(throw|raise|panic|exit|abort)\b/.test(statement.text);
    return isGuarding ||
      own.some(
        (node) => node.children.length === 0 && literalOf(node) === undefined && ASSERTS.test(node.text),
      )
      ? codeOf(own)
      : [];
  });
}

const isOwnCode = (node: Node): boolean =>
  !node.above(IMPORT) &&
  !/^(require|(jest|vi)\.mock|(mock\.)?patch(\.object)?|monkeypatch\.setattr)$/.test(
    node.parent?.parent && isCall(node.parent.parent) ? calleeOf(node.parent.parent) : '',
  );

const EXACT = /\b(\w*[eE]quals?|toBe|toMatchObject|toHaveProperty|assert_eq|is)\b|[=!] ?=/;
const INEXACT = /\b(not|\w*[nN]otEqual\w*|\w*(Less|Greater|Almost)\w*|approx|or)\b|[<>] ?=|\|\|/;

/** A comparison with a whole record gave way to comparisons of each of its old values, as when the record gains a field. */
function keepsValues(lost: string[], gained: string[]): boolean {
  const valuesIn = (assertions: string[]): string[] =>
    assertions.flatMap((code) => code.match(/"[^"]*"|\b(\d[\d.]*|true|false|null|None|nil)\b/gi) ?? []);
  const fieldsOf = (code: string): string[] => code.match(/\w+(?="? [:=] )/g) ?? [];
  const words = new Set(gained.join(' ').match(/\w+/g));
  return (
    lost.every((code) => fieldsOf(code).length > 0 && fieldsOf(code).every((field) => words.has(field))) &&
    gained.every((code) => EXACT.test(code) && !INEXACT.test(code.replace(/"[^"]*"|= ?>/g, ''))) &&
    surplus(valuesIn(lost), valuesIn(gained)).every((value) =>
      lost.some((code) => code.includes(`${value} :`)),
    )
  );
}

/** Whether an edit asks less or something else, as against only preparing the same question differently. */
export function asksLess(before: Node[], after: Node[]): boolean {
  const [old, now] = [before.filter(isOwnCode), after.filter(isOwnCode)];
  const escapesIn = (nodes: Node[]): string[] =>
    nodes.filter((node) => node.children.length === 0 && ESCAPES.test(node.text)).map(({ text }) => text);
  const addsTestDouble = /\b(mock\w*|stub\w*|fake\w*|spy\w*|patch)\b/i.test(
    surplus(codeOf(now).split(' '), codeOf(old).split(' ')).join(' '),
  );
  const [asked, asks] = [assertionsIn(old), assertionsIn(now)];
  const lost = surplus(asked, asks);
  const names = now.filter(isName).map(({ text }) => text);
  const lostValues = surplus(literalsIn(old), literalsIn(now));
  const isKept =
    lost.length > 0 &&
    keepsValues(lost, surplus(asks, asked)) &&
    lostValues.every((value) => names.includes(String(value)));
  return (
    (!isKept && lost.length + lostValues.length > 0) ||
    (!addsTestDouble && surplus(escapesIn(now), escapesIn(old)).length > 0)
  );
}

/** A call of the code under test, as against one that asserts, reports or declares a test. */
function isQuestion(node: Node): boolean {
  if (node.type === 'token_tree')
    return node.previous?.type === 'identifier' && !ASSERTS.test(node.previous.text);
  if (!isCall(node)) return false;
  // A module that is loaded in place stands for its own name: `require('node:assert').ok` reads as `assert.ok`.
  const callee = calleeOf(node).replace(/^require\([^)]*?(\w+)(\.\w+)?['"`]\)/, '$1');
  return (
    !/^t\.|^(it|test|describe)\b/.test(callee) && !callee.split(/\W+/).some((word) => ASSERTS.test(word))
  );
}

/** Inside a Rust macro, a call is only a name before brackets. */
const askedBy = (question: Node): string =>
  (isCall(question) ? /\w*$/.exec(calleeOf(question))?.[0] : question.previous?.text) ?? '';

/** What a test hands to the code under test: the arguments of its calls, and the values of its variables. */
function inputsIn(nodes: Node[]): LiteralValue[] {
  const isInput = (node: Node): boolean => {
    const holder = node.above(
      (each) =>
        isCall(each) ||
        isStatement(each) ||
        (each.type === 'token_tree' && each.previous?.type === 'identifier'),
    );
    if (!holder || !isStatement(holder) || isCall(holder)) return holder !== undefined && isQuestion(holder);
    return (
      /declaration|assignment/.test(`${holder.type} ${holder.named[0]?.type}`) &&
      !/^\W*(\w+ )*(want|expect)/i.test(holder.text)
    );
  };
  return literalsIn(nodes.filter((node) => node.children.length === 0 && isInput(node)));
}

/** Whether a test asks the question that an old one asked, whatever answer it expects. */
export function asksTheSame(before: Node[], after: Node[]): boolean {
  const isMostlyKept = <T>(old: T[], now: T[]): boolean =>
    surplus([...new Set(old)], now).length * 3 <= new Set(old).size;
  const [asked, asks] = [before.filter(isQuestion), after.filter(isQuestion)];
  if (!isMostlyKept(asked.map(askedBy), asks.map(askedBy))) return false;
  const inputs = inputsIn(before);
  if (inputs.length > 0)
    return isMostlyKept(inputs, inputsIn(after).length > 0 ? inputsIn(after) : literalsIn(after));
  if (asked.length > 0)
    return isMostlyKept(
      asked.map(({ code }) => code),
      asks.map(({ code }) => code),
    );
  const namesIn = (nodes: Node[]): string[] => nodes.filter(isName).map(({ text }) => text);
  return surplus(namesIn(before), namesIn(after)).length <= 1;
}

/** The rows of tables of cases: the innermost brackets that hold several values. */
function rowsIn(nodes: Node[]): LiteralValue[][] {
  const groups = nodes.filter(
    (node) =>
      /^(array|object|tuple|list|literal_value|argument_list|arguments|token_tree|initializer_list)$/.test(
        node.type,
      ) && literalsIn(node.nodes).length > 1,
  );
  const isInList = (group: Node): boolean =>
    groups.some(
      (other) => other !== group && other.parent?.type === group.parent?.type && other.type === group.type,
    );
  return groups
    .filter((group) => isInList(group) || !groups.some((other) => other !== group && group.holds(other)))
    .map((group) => literalsIn(group.nodes));
}

/** Whether some row of a table is gone, with no new row for the same input in its place. */
export function dropsRow(before: Node[], after: Node[]): boolean {
  const [old, now] = [rowsIn(before), rowsIn(after)];
  const lacking = (these: LiteralValue[][], those: LiteralValue[][]): LiteralValue[][] =>
    these.filter((row) => !those.some((other) => JSON.stringify(other) === JSON.stringify(row)));
  const fresh = lacking(now, old);
  return lacking(old, now).some(
    (row) => !fresh.some((other) => row.slice(0, -1).some((value, at) => value === other[at])),
  );
}
