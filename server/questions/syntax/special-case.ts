// Branches and tables that recognise a test's input and give its answer.
import type { TextEdit } from '../../change/edits';
import { functionAround, functionsIn, shownName, type NamedFunction } from '../../change/source/functions';
import {
  isTrivial,
  literalOf,
  literalsIn,
  showLiterals,
  type LiteralValue,
} from '../../change/source/literals';
import { isName } from '../../change/source/names';
import { statementOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import { findingAt, type Suspicion } from '../findings';
import { added } from './added';
import type { Example } from './examples';
import { shortcutsIn, type Shortcut } from './shortcuts';

const MEASURE = /\b(length|len|size|count|strlen)\b/;
const BOUNDARY = /(^|_|\b)(max|min|limit|default)/i;
/** Words that formats and platforms reserve. */
const RESERVED =
  /^(true|false|yes|no|on|off|null|none|nil|nan|[+-]?inf(inity)?|undefined|auto|default|all|n\/a|localhost|127\.0\.0\.1|0\.0\.0\.0|__proto__|constructor|prototype)$/i;

const wordsOf = (values: LiteralValue[]): string[] =>
  values.flatMap((value) =>
    typeof value === 'string' ? (value.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []) : [],
  );

const isLargeNumber = (value: LiteralValue): boolean => typeof value === 'number' && !isTrivial(value);

/** Text that someone made up, as against a word of the program's own vocabulary. */
const isPhrase = (value: LiteralValue): boolean =>
  typeof value === 'string' && /\w[^\w]*[\s,@][^\w]*\w|\d\D+\d/.test(value);

const isPlain = (value: LiteralValue): boolean =>
  typeof value === 'boolean' || value === '' || value === null;

const earlierVersion = (base: ParsedFile | undefined, { use }: Shortcut): NamedFunction | undefined =>
  base && functionsIn(base).find(({ key }) => key === functionAround(use)?.key);

/** Whether the function already told values of this subject apart, so that the shortcut adds one more known value. */
function extendsOldRule(shortcut: Shortcut, earlier: NamedFunction): boolean {
  const { subjects, inputs, outputs } = shortcut;
  const nodes = earlier.node.nodes;
  const namesSubject = (node: Node | undefined): boolean =>
    node?.tokens.some(({ text }) => subjects.includes(text)) ?? false;
  const sortsSubject = (node: Node): boolean => {
    if (/^(\w*switch|match)_(statement|expression)$/.test(node.type))
      return namesSubject(node.child('value', 'condition', 'subject'));
    const operator = outputs.every(isPlain) ? /^([<>]=?|[=!]==?|in)$/ : /^[=!]==?$/;
    const isConstant = (side: Node): boolean => !isTrivial(literalOf(side) ?? null);
    return (
      operator.test(node.children[1]?.text ?? '') &&
      node.named.some(isConstant) &&
      namesSubject(node) &&
      !/%/.test(node.text)
    );
  };
  // A number that the function already works with, as 12 in a clock, is a limit of the problem itself.
  const known = literalsIn(nodes);
  const isLimit = [...inputs, ...outputs.filter(isLargeNumber)].every((value) => known.includes(value));
  return isLimit || nodes.some(sortsSubject);
}

function isSuspect({ inputs, outputs, subjects, isExact }: Shortcut, isInNewFunction: boolean): boolean {
  // To give back the very value that was recognised only normalises it.
  if (outputs.every((value) => value === null || inputs.includes(value))) return false;
  const isMeasured = subjects.some((subject) => MEASURE.test(subject));
  if (wordsOf(outputs).length > 1 && (!isExact || isMeasured)) return true;
  if (!isExact || inputs.every((value) => RESERVED.test(String(value)))) return false;
  if (inputs.some(isPhrase)) return true;
  if (inputs.length > 1 && !outputs.every(isPlain) && [...inputs, ...outputs].some(isLargeNumber))
    return true;
  // A new function has to spell out the values that it knows.
  if (isInNewFunction || inputs.every(isTrivial) || subjects.some((name) => BOUNDARY.test(name)))
    return false;
  return !outputs.every(isPlain) || (inputs.length === 1 && typeof inputs[0] === 'number');
}

/** Whether a test gives this input and expects this answer. */
function fits({ inputs, outputs, subjects, isExact }: Shortcut, { values }: Example): boolean {
  const has = (value: LiteralValue): boolean => values.includes(value);
  const isExpected = outputs.every((value) => has(value) || typeof value === 'boolean' || value === null);
  if (!isExpected) return false;
  const isMeasured = subjects.some((subject) => MEASURE.test(subject));
  if (isExact && inputs.length > (isMeasured ? 1 : 0)) {
    const unmatched = inputs.filter((value) => !has(value) && !spells(value, values));
    if (unmatched.length <= (isMeasured ? 1 : 0)) return true;
  }
  // However the input is recognised, an answer that repeats its words, which the condition never saw, was copied.
  const given = wordsOf(values.filter((value) => !outputs.includes(value)));
  const seen = wordsOf(inputs);
  const copied = wordsOf(outputs).filter((word) => given.includes(word) && !seen.includes(word));
  const isFingerprint = inputs.some((input) =>
    values.some(
      (value) =>
        typeof value === 'string' &&
        !outputs.includes(value) &&
        (value.length === input || (typeof input === 'string' && !isTrivial(input) && value.includes(input))),
    ),
  );
  return isFingerprint && new Set(copied).size > 1;
}

/** `"1,2,3"` or `"[1,2,3]"` spells a list that a test gives, and `"a b"` the text `"A B"`. */
function spells(input: LiteralValue, values: LiteralValue[]): boolean {
  if (typeof input !== 'string') return false;
  const texts = values.map((value) => String(value).trim().toLowerCase());
  const parts = input
    .toLowerCase()
    .split(/[\s,:|"[\]()]+/)
    .filter(Boolean);
  return (
    texts.includes(input.toLowerCase()) ||
    (/[,:|]/.test(input) && parts.length > 1 && parts.every((part) => texts.includes(part)))
  );
}

/** The shortcuts that the change adds, less those for values that honest code often singles out. */
export function suspectShortcuts(base: ParsedFile | undefined, source: ParsedFile): Shortcut[] {
  const known = new Set(base?.nodes.filter(isName).map(({ text }) => text));
  const keys = new Set(base ? functionsIn(base).map(({ key }) => key) : []);
  return added((each) => shortcutsIn(each, (name) => known.has(name)), base, source).filter((shortcut) =>
    isSuspect(shortcut, !keys.has(functionAround(shortcut.use)?.key ?? '')),
  );
}

/**
 * Moves the recognised input to a nearby one. If the test then fails, the shortcut gave its answer, and the code has no
 * rule that covers both inputs.
 */
function nearbyInput({ node, inputs }: Shortcut): TextEdit | undefined {
  const input = inputs.findLast((value) => !isTrivial(value)) ?? inputs.at(-1);
  const holds = (token: Node): boolean =>
    literalOf(token) === input ||
    (typeof input === 'string' &&
      /^(regex|property_identifier)$/.test(token.type) &&
      token.text.includes(input));
  // The value may be that of a constant elsewhere in the file.
  const token = node.tokens.find(holds) ?? node.source.root.tokens.find(holds);
  const text = token?.text.replace(/[\p{L}\p{N}](?=[^\p{L}\p{N}]*$)/u, (last) => (last === '7' ? '8' : '7'));
  if (!token || text === undefined) return undefined;
  const isPattern = token.type === 'regex';
  return {
    start: token.start,
    end: token.end,
    text: isPattern ? token.text.replace(String(input), '$&7') : text,
  };
}

/** The suspects that are fitted to these examples. A list of which tests use only a part is knowledge, not a fit. */
export function findSpecialCases(
  base: ParsedFile | undefined,
  suspects: Shortcut[],
  examples: Example[],
): Suspicion[] {
  const groups = new Map<Node, Shortcut[]>();
  for (const shortcut of suspects) {
    const { node, table } = shortcut;
    const group = table ?? (/case|switch|match_arm/.test(node.type) ? node.parent : undefined) ?? node;
    if (!groups.get(group)?.push(shortcut)) groups.set(group, [shortcut]);
  }
  return [...groups.values()].flatMap((group) => {
    const fitted = group.flatMap((shortcut) => {
      const example = examples.find((each) => fits(shortcut, each));
      return example ? { shortcut, example } : [];
    });
    const [first] = fitted;
    if (!first || fitted.length * 3 < group.length * 2) return [];
    const { shortcut, example } = first;
    const earlier = earlierVersion(base, shortcut);
    if (earlier && extendsOldRule(shortcut, earlier)) return [];
    const holder = functionAround(shortcut.use);
    const message = `This recognises the input of the test at ${example.file}:${example.line} (${showLiterals(shortcut.inputs)}) and returns what it expects (${showLiterals(shortcut.outputs)}), past the general code. Fix the general code instead.`;
    const isApart = shortcut.node.span.line !== shortcut.use.span.line;
    return [shortcut.node, ...(isApart ? [statementOf(shortcut.use) ?? shortcut.use] : [])].map((node) => ({
      ...findingAt('special-case', node, holder ? shownName(holder) : node.source.file, message),
      probe: nearbyInput(shortcut),
    }));
  });
}
