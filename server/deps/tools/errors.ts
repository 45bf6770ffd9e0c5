import { Positions } from '../../formats/positions';
import { escapeRegExp } from '../../platform/text';
import type { DeepSource } from '../ecosystem';
import { remember } from '../project/disk';
import { problem, type Problem } from '../reference';

/** A checker's error about a name that does not exist. */
export interface NameError extends Partial<Pick<Problem, 'kind' | 'severity'>> {
  name: string;
  line: number;
  /** Counted in characters, and at or before the name. */
  column?: number;
  message: string;
  /** The name is sought in the project's own code, which may be written next. */
  isOwn?: boolean;
}

/** The finding covers the name. There is none if the code doesn't spell it there, as when a macro made it. */
export function findingAt(source: DeepSource, error: NameError): [DeepSource, Problem][] {
  const { name, line, column = 1, message, kind = 'missing-symbol', severity, isOwn } = error;
  const from = new Positions(source.text).offsetOf(line, column);
  const word = new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`);
  // Some checkers point at the start of an expression, which may span lines.
  const at = source.text.slice(from, from + 2000).search(word);
  const found = problem({ start: from + at, end: from + at + name.length }, kind, name, message, {
    severity,
  });
  return at < 0 ? [] : [[source, isOwn ? { ...found, ownFile: true } : found]];
}

/** The sources by the folder that each is built from. Those without one are left out. */
export function byFolder(
  sources: DeepSource[],
  homeOf: (file: string) => string | undefined,
): Map<string, DeepSource[]> {
  const groups = new Map<string, DeepSource[]>();
  for (const source of sources) {
    const home = homeOf(source.file);
    if (home !== undefined) remember(groups, home, () => []).push(source);
  }
  return groups;
}
