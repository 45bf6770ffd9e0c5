import type { DependencyKind } from '../protocol/findings';
import type { Range } from '../formats/positions';
import { didYouMean, intendedMembers, nearNames } from './judge/near-names';
import { problem, type Problem } from './reference';

/** A name that a library doesn't have. */
interface MissingName extends Range {
  kind: DependencyKind;
  name: string;
  /** A sentence on what lacks what. */
  message: string;
  /** The text in the range, and the real names that could stand there. */
  typed: string;
  known: Iterable<string>;
}

export function lacking({ kind, name, message, typed, known, ...range }: MissingName): Problem {
  const suggestions = (kind === 'missing-symbol' ? intendedMembers : nearNames)(typed, known);
  return problem(range, kind, name, message + didYouMean(suggestions), suggestions[0] ? { suggestions } : {});
}

/** An unknown standard name proves nothing when the project's toolchain is newer than the table. */
export function beyondTable(found: Problem, newest: string, used: string): Problem {
  const message = `"${found.name}" could not be verified: ${newest} lacks it, but this project uses ${used}, which is newer than Probative's tables.`;
  return problem(found, 'unverified', found.name, message);
}

/** The same finding as a warning, with a sentence on why it may be wrong. */
export function doubted(found: Problem, doubt: string): Problem {
  return { ...found, severity: 'warning', message: `${found.message} ${doubt}` };
}
