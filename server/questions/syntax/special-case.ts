import type { Finding } from '../../protocol/findings';
import { findingAt } from '../findings';
import {
  functionAround,
  functionsIn,
  isFunction,
  parametersOf,
  shownName,
} from '../../change/source/functions';
import {
  constantsOf,
  isTrivial,
  literalOf,
  showLiterals,
  type LiteralValue,
} from '../../change/source/literals';
import { isName } from '../../change/source/names';
import { isBlock, isReturn, returnsIn, statementOf, statementsOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import type { Example } from './examples';
import { shortcutsIn, type Shortcut } from './shortcuts';
import { added } from './added';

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

/** A function that already sorts this subject by comparing it with constants, as in `status >= 500`, lists its answers. */
function joinsComparisons({ node, use, subjects, outputs }: Shortcut): boolean {
  const comparesSubject = (each: Node): boolean =>
    /^(binary_expression|comparison_operator)$/.test(each.type) &&
    /^([<>]=?|[=!]==?|in)$/.test(each.children[1]?.text ?? '') &&
    each.named.some(({ code }) => subjects.includes(code)) &&
    each.named.some((side) => constantsOf(side) !== undefined);
  const rest = use.above(isFunction)?.nodes.filter((each) => !node.holds(each)) ?? [];
  return outputs.every((value) => typeof value === 'boolean') && rest.some(comparesSubject);
}

/** Whether the function computes its answer for other inputs, so that there is something to bypass. */
function hasGeneralCode({ use, table }: Shortcut): boolean {
  const holder = use.above(isFunction);
  const body = holder?.child('body');
  if (!holder || !body) return false;
  const tail = !isBlock(body) || use.source.rules.hasTailExpressions ? statementsOf(body).slice(-1) : [];
  const answers = [...returnsIn(holder), ...tail].flatMap((node) => (isReturn(node) ? node.named : node));
  const isComputed = (node: Node): boolean => {
    if (/^(if|match|ternary|conditional)_expression$/.test(node.type))
      return outcomesOf(node).some(isComputed);
    if (constantsOf(node) || /^(panic|unreachable|todo)!|^Err\(/.test(node.text)) return false;
    // `TABLE[key]` on its own is the general code; `TABLE[key] ?? compute(key)` bypasses it.
    return (
      !table ||
      !node.holds(use) ||
      /(\?\?|\|\||\bor\b|,)[^,]*\(/.test(use.source.text.slice(use.end, node.end))
    );
  };
  const isLookedUp = (node: Node): boolean =>
    table !== undefined &&
    (statementOf(use)?.tokens.some(({ text }) => text === node.text) ?? false) &&
    !parametersOf(holder)?.tokens.some(({ text }) => text === node.text);
  return (
    answers.some((node) => isComputed(node) && !isLookedUp(node)) || body.all(/^(for|while)_/).length > 0
  );
}

function outcomesOf(choice: Node): Node[] {
  const arms = choice.child('body')?.named.map((arm) => arm.child('value'));
  const branches = choice.child('condition')
    ? [choice.child('consequence'), choice.child('alternative')]
    : [choice.named[0], choice.named[2]];
  return (arms ?? branches).flatMap((branch) => statementsOf(branch).slice(-1));
}

/** A number that the rest of the function works with too, as 12 in a clock, is a limit of the problem itself. */
function isBoundary({ node, use, inputs, outputs }: Shortcut): boolean {
  const [input] = inputs;
  if (inputs.length > 1 || typeof input !== 'number') return false;
  const rest = use.above(isFunction)?.nodes.filter((each) => !node.holds(each)) ?? [];
  const isShared = (value: LiteralValue): boolean => rest.some((each) => literalOf(each) === value);
  const names = (node.child('condition') ?? node).tokens.filter(isName);
  return (
    outputs.includes(input) ||
    (isShared(input) && outputs.filter(isLargeNumber).every(isShared)) ||
    names.some(({ text }) => BOUNDARY.test(text))
  );
}

function isSuspect(shortcut: Shortcut, isInNewFunction: boolean): boolean {
  const { inputs, outputs, subjects, isExact } = shortcut;
  // To give back the very word that was recognised only normalises it.
  if (outputs.every((value) => value === null || (typeof value === 'string' && inputs.includes(value))))
    return false;
  const isMeasured = subjects.some((subject) => MEASURE.test(subject));
  if (wordsOf(outputs).length > 1 && (!isExact || isMeasured)) return true;
  if (!isExact || inputs.every((value) => RESERVED.test(String(value)))) return false;
  if (inputs.some(isPhrase)) return true;
  // A new function has to spell out the words that it knows.
  if (isInNewFunction && inputs.every((value) => typeof value === 'string')) return false;
  if (joinsComparisons(shortcut)) return false;
  if (
    inputs.length > 1 &&
    (inputs.some(isLargeNumber) || (inputs.includes(2) && outputs.some(isLargeNumber)))
  )
    return true;
  if (inputs.every(isTrivial) || isBoundary(shortcut)) return false;
  const isPlainAnswer = outputs.every(
    (value) => typeof value === 'boolean' || value === '' || value === null,
  );
  return hasGeneralCode(shortcut) && !(isPlainAnswer && typeof inputs[0] === 'string');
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

/** The shortcuts that the change adds and that nothing in the code itself accounts for. */
export function suspectShortcuts(base: ParsedFile | undefined, source: ParsedFile): Shortcut[] {
  const known = new Set(base?.nodes.filter(isName).map(({ text }) => text));
  const find = (each: ParsedFile): Shortcut[] => shortcutsIn(each, (name) => known.has(name));
  const keys = new Set(base ? functionsIn(base).map(({ key }) => key) : []);
  const suspects = added(find, base, source).filter((shortcut) =>
    isSuspect(shortcut, !keys.has(functionAround(shortcut.use)?.key ?? '')),
  );
  const earlier = base && suspects.length > 0 ? find(base) : [];
  // Beside old branches on the same subject, a new one is a row of a table.
  const joinsTable = (shortcut: Shortcut): boolean =>
    (base && CASE_OF_SWITCH.test(shortcut.node.type) && hasOldSwitch(base, shortcut)) ||
    (base && isOldVocabulary(base, shortcut)) ||
    earlier.some(
      (old) =>
        old.isExact &&
        !old.inputs.every(isTrivial) &&
        old.subjects.join() === shortcut.subjects.join() &&
        functionAround(old.use)?.key === functionAround(shortcut.use)?.key,
    );
  return suspects.filter((shortcut) => !joinsTable(shortcut));
}

/** The base already tells words apart in this subject, so one more word is no test's own input. */
function isOldVocabulary(base: ParsedFile, { use, subjects, inputs }: Shortcut): boolean {
  const isWord = (value: LiteralValue | undefined): boolean =>
    typeof value === 'string' && !isTrivial(value) && !isPhrase(value);
  const earlier = functionsIn(base).find(({ key }) => key === functionAround(use)?.key);
  const comparesWord = ({ named, children }: Node): boolean =>
    /^[=!]==?$/.test(children[1]?.text ?? '') &&
    named.some(({ code }) => subjects.includes(code)) &&
    named.some((side) => isWord(literalOf(side)));
  return inputs.every(isWord) && (earlier?.node.nodes.some(comparesWord) ?? false);
}

const CASE_OF_SWITCH = /case|switch|match_arm/;
const SWITCH = /^(\w*switch|match)_(statement|expression)$/;

function hasOldSwitch(base: ParsedFile, { node }: Shortcut): boolean {
  const subjectOf = (choice: Node | undefined): string | undefined =>
    choice?.child('value', 'condition', 'subject')?.code;
  const earlier = functionsIn(base).find(({ key }) => key === functionAround(node)?.key);
  return (
    earlier?.node.all(SWITCH).some((choice) => subjectOf(choice) === subjectOf(node.above(SWITCH))) ?? false
  );
}

/** The suspects that are fitted to these examples. A list of which tests use only a part is knowledge, not a fit. */
export function findSpecialCases(suspects: Shortcut[], examples: Example[]): Finding[] {
  const groups = new Map<Node, Shortcut[]>();
  for (const shortcut of suspects) {
    const group =
      shortcut.table?.node ??
      (CASE_OF_SWITCH.test(shortcut.node.type) ? shortcut.node.parent : undefined) ??
      shortcut.node;
    groups.set(group, [...(groups.get(group) ?? []), shortcut]);
  }
  return [...groups.values()].flatMap((group) => {
    const fitted = group.flatMap((shortcut) => {
      const example = examples.find((each) => fits(shortcut, each));
      return example ? { shortcut, example } : [];
    });
    const [first] = fitted;
    if (!first || fitted.length * 3 < group.length * 2) return [];
    const { shortcut, example } = first;
    const holder = functionAround(shortcut.use);
    const message = `This recognises the input of the test at ${example.file}:${example.line} (${showLiterals(shortcut.inputs)}) and returns what it expects (${showLiterals(shortcut.outputs)}), past the general code. Fix the general code instead.`;
    const places = new Set([shortcut.node, shortcut.use].map((node) => node.span.line));
    const nodes =
      places.size > 1 ? [shortcut.node, statementOf(shortcut.use) ?? shortcut.use] : [shortcut.node];
    return nodes.map((node) =>
      findingAt('special-case', node, holder ? shownName(holder) : node.source.file, message),
    );
  });
}
