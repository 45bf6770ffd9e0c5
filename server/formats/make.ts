// Reads Makefiles and justfiles without running anything.
import { wordsIn, type Piece } from './lines';
import { blank } from './mask';

/** A rule with its recipe, or an assignment with its continued lines. */
export interface MakeBlock {
  /** Its targets or its variable. */
  head: string;
  text: string;
}

/** Continued lines are joined, and comments blanked. */
export function logicalLines(text: string): Piece[] {
  const joined = text.replace(/\\\r?\n/g, (end) => ' '.repeat(end.length));
  return wordsIn(joined, 0, /.+/g).map((line) => ({
    ...line,
    text: line.text.replace(/(?<![\\$])#.*/, blank),
  }));
}

/** The whole text of a Makefile or justfile, cut before each line that is not indented. */
export function blocksOf(text: string): MakeBlock[] {
  const later = logicalLines(text).filter(({ start }) => start > 0 && /\S/.test(text[start] ?? ''));
  return [0, ...later.map(({ start }) => start)].map((start, at) => {
    const block = text.slice(start, later[at]?.start);
    return { head: /^(?!#)(?:export\s+)?([^:=\n]*?)\s*[?+!]?[:=]/.exec(block)?.[1] ?? '', text: block };
  });
}

export interface MakeRule {
  targets: string[];
  prerequisites: string[];
  /** The commands of its recipe, without the `@` or `-` before each. */
  lines: Piece[];
}

const DEEPEST_EXPANSION = 6;

/** Returns a function that fills in the file's variables. `whenUnset` gives the text for one that the file does not set. */
export function expanderFor(
  text: string,
  whenUnset = (name: string, written: string): string => (name === 'MAKE' ? 'make' : written),
): (text: string) => string {
  const values = new Map<string, string>();
  for (const line of logicalLines(text)) {
    const [, name, value = ''] = /^(?:export +)?(\w+)[ \t]*[:?]{0,2}=(.*)/.exec(line.text) ?? [];
    if (name && !values.has(name)) values.set(name, value.trim().replace(/^"([^"]*)"$/, '$1'));
  }
  const expand = (part: string, depth = 0): string =>
    part.replace(/\$\$|\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (written, make?: string, just?: string) => {
      const name = make ?? just;
      if (name === undefined) return '$';
      const value = values.get(name);
      if (value === undefined) return whenUnset(name, written);
      return depth < DEEPEST_EXPANSION ? expand(value, depth + 1) : written;
    });
  return (part) => expand(part);
}

export function rulesIn(text: string, tool: 'make' | 'just' = 'make'): MakeRule[] {
  const expand = expanderFor(text);
  const rules: MakeRule[] = [];
  const words = (list: string): string[] => expand(list).match(/[^\s\\|]+/g) ?? [];
  let rule: MakeRule | undefined;
  for (const { 0: line, index } of text.matchAll(/^(?:.*\\\r?\n)*.*/gm)) {
    const indent = (tool === 'make' ? /^\t[\s@+-]*/ : /^[ \t][\s@-]*/).exec(line)?.[0];
    const head =
      indent === undefined ? /^@?([^:=#\n]+)::?(?![:=])([^;#]*)(;[\s@+-]*)?/.exec(line) : undefined;
    if (head)
      rules.push((rule = { targets: words(head[1] ?? ''), prerequisites: words(head[2] ?? ''), lines: [] }));
    const skipped = indent ?? (head?.[3] === undefined ? undefined : head[0]);
    if (skipped !== undefined)
      rule?.lines.push({ start: index + skipped.length, text: line.slice(skipped.length) });
    else if (!head && /^(define\b|[^#]*=)/.test(line)) rule = undefined;
  }
  return rules;
}

/** The rules that these goals run, each after its prerequisites. With no goal, the first target is the goal. */
export function rulesReached(rules: MakeRule[], goals: string[]): MakeRule[] {
  const visited = new Set<MakeRule>();
  const visit = (goal: string): MakeRule[] =>
    rules.flatMap((rule) => {
      if (!rule.targets.includes(goal) || visited.has(rule)) return [];
      visited.add(rule);
      return [...rule.prerequisites.flatMap(visit), rule];
    });
  const first = rules.flatMap(({ targets }) => targets).find((target) => !target.startsWith('.')) ?? '';
  return (goals.length > 0 ? goals : [first]).flatMap(visit);
}
