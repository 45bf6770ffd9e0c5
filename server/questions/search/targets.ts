import type { Hunk } from '../../change/hunks/hunks';
import { functionAround, functionsIn, type NamedFunction } from '../../change/source/functions';
import { bindingsIn, isName } from '../../change/source/names';
import { statementOf } from '../../change/source/statements';
import type { Node, ParsedFile } from '../../change/source/tree';
import { witnessRulesIn } from '../language';
import type { WitnessRules } from './rules';

/** A function that a test can call, and the changed lines that it may run. */
export interface SearchTarget {
  fn: NamedFunction;
  rules: WitnessRules;
  hunks: Hunk[];
  /** The code of its file that it uses, itself included. */
  tokens: Node[];
  /** How many calls lie between it and the change. */
  distance: number;
}

const DEEPEST_CALL = 3;

/** The functions and constants of a file, each with its name and its code. */
function definitionsIn(source: ParsedFile): { name: string; node: Node }[] {
  const constants = bindingsIn(source.root).filter(({ node }) => !functionAround(node));
  const functions = functionsIn(source).filter(({ node }) => !functionAround(node));
  return [...functions, ...constants.map(({ name, node }) => ({ name, node: statementOf(node) ?? node }))];
}

const holds = ({ span }: Node, { line }: Pick<Hunk, 'line'>): boolean =>
  span.line <= line && line <= span.endLine;

/**
 * A changed function that no test can call is searched through its callers in the same file. A function that also runs
 * one of the `others` is left out, since a difference may then be theirs.
 */
export function targetsIn(source: ParsedFile, hunks: Hunk[], others: Hunk[]): SearchTarget[] {
  const rules = witnessRulesIn(source.rules);
  if (!rules) return [];
  const definitions = definitionsIn(source);
  // A statement that only runs as the file loads, as one that registers a rule does, may matter to any function.
  const loose = source.root.named.filter((node) =>
    hunks.some((hunk) => holds(node, hunk) && !definitions.some((each) => holds(each.node, hunk))),
  );
  return functionsIn(source).flatMap((fn) => {
    const access = functionAround(fn.node) ? undefined : rules.accessOf(fn);
    if (!access) return [];
    const used = [fn.node];
    let distance = hunks.some((hunk) => holds(fn.node, hunk)) ? 0 : Infinity;
    for (let depth = 1; depth <= DEEPEST_CALL; depth += 1) {
      const names = new Set(used.flatMap(({ tokens }) => tokens.filter(isName).map(({ text }) => text)));
      used.push(
        ...definitions.flatMap(({ name, node }) => (names.has(name) && !used.includes(node) ? node : [])),
      );
      if (used.some((node) => hunks.some((hunk) => holds(node, hunk)))) distance = Math.min(distance, depth);
    }
    used.push(...loose);
    if (loose.length > 0) distance = Math.min(distance, DEEPEST_CALL);
    const within = (all: Hunk[]): Hunk[] =>
      all.filter((hunk) => hunk.file === source.file && used.some((node) => holds(node, hunk)));
    if (distance === Infinity || within(others).length > 0 || (access === 'private' && distance > 0))
      return [];
    const tokens = used.flatMap((node) => node.tokens);
    return {
      fn,
      rules,
      hunks: within(hunks),
      tokens,
      distance: access === 'private' ? DEEPEST_CALL + 1 : distance,
    };
  });
}
