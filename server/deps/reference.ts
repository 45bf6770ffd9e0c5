import type { DependencyKind, Severity } from '../protocol/findings';
import type { Range, TextRange } from '../formats/positions';
import type { Answer, Ask, PackageFacts } from './registry/question';
import { didYouMean, intendedMembers, nearNames } from './judge/near-names';

/** A name that is fine. It gives no finding, and a hover shows the note. */
export interface Resolved extends Range {
  type: 'resolved';
  name: string;
  /** A sentence, such as "Part of the standard library." */
  note: string;
}

/** A finding that needed no registry. */
export interface Problem extends Range {
  type: 'problem';
  kind: DependencyKind;
  name: string;
  message: string;
  /** Only where it differs from the kind's usual one. */
  severity?: Severity;
  suggestions?: string[];
  ownFile?: true;
}

/** A version, a range or a tag that is asked for. */
export interface WantedVersion extends TextRange {
  accepts: (version: string) => boolean;
}

export function isMet({ text, accepts }: WantedVersion, { versions, tags = {} }: PackageFacts): boolean {
  return Object.hasOwn(tags, text) || versions.findLast(accepts) !== undefined;
}

/** A package that the registry may have to vouch for. The range covers its name as typed. */
export interface PackageUse extends Range {
  type: 'package';
  /** As the registry knows it. */
  name: string;
  /**
   * - `declaration`: an entry of a manifest.
   * - `install`: an argument of an install command.
   * - `import`: an import that no manifest declares.
   * - `declared-import`: an import of a declared package. Only `missing-package` is repeated here.
   */
  role: 'declaration' | 'install' | 'import' | 'declared-import';
  /**
   * Set when it is installed or locked, to a sentence that says where. It is then never missing, and the
   * registry is only asked if it is newly added, for the sake of the warnings.
   */
  present?: string;
  /** Whether another installed package requires it, which shows that its name is no slip. */
  isRequired?(): boolean;
  /** The versions asked for. Leave it out when the installed or locked version meets it. */
  version?: WantedVersion;
  /** One answer for each registry that applies. It is missing only when all say `absent`. */
  lookUp(ask: Ask): Promise<Answer[]>;
  /** The optional parts asked for, and those that the matching releases have; nothing if the registry doesn't say. */
  features?: { names: TextRange[]; offeredBy(facts: PackageFacts): string[] | undefined };
  /** A sentence on why its absence proves little, which makes `missing-package` a warning. */
  doubt?: string;
  /** Reported in place of `missing-package`, when the registry was only the last place to look. */
  whenAbsent?: Pick<Problem, 'kind' | 'message'>;
  /** For `import`, where code doesn't spell a package as its registry does: what to suggest for a package's name. */
  importNames?: (name: string) => string[];
  /** For `import`: the manifest that should declare it. Without one there is no `undeclared` finding. */
  manifest?: string;
}

/** Shell text inside a manifest, such as a package script, to be searched for install commands. */
export interface EmbeddedScript {
  type: 'script';
  text: string;
  /** Where `text` begins in the source. */
  start: number;
}

export type Named = Resolved | Problem | PackageUse;
export type Reference = Named | EmbeddedScript;

/** Whether a cursor at this offset is in, or at either end of, a name or its version. */
export function touches(reference: Named, offset: number): boolean {
  const ranges =
    reference.type === 'package' && reference.version ? [reference, reference.version] : [reference];
  return ranges.some(({ start, end }) => start <= offset && offset <= end);
}

/** Whether what is known locally leaves nothing to ask and nothing to report. */
export function isSettled(reference: Named): boolean {
  if (reference.type !== 'package') return reference.type === 'resolved';
  return reference.role === 'declared-import' && reference.present !== undefined && !reference.version;
}

/** The reference with each offset translated, as from a code block to its file. */
export function relocated<T extends Named>(reference: T, locate: (offset: number) => number): T {
  const moved = <R extends Range>(range: R): R => ({
    ...range,
    start: locate(range.start),
    end: locate(range.end),
  });
  const version = reference.type === 'package' && reference.version;
  return version ? { ...moved(reference), version: moved(version) } : moved(reference);
}

export function resolved({ start, end }: Range, name: string, note: string): Resolved {
  return { type: 'resolved', start, end, name, note };
}

export function registryUse(
  { start, end }: Range,
  name: string,
  role: PackageUse['role'],
  known: Omit<PackageUse, 'type' | 'start' | 'end' | 'name' | 'role'>,
): PackageUse {
  return { ...known, type: 'package', start, end, name, role };
}

export function problem(
  { start, end }: Range,
  kind: DependencyKind,
  name: string,
  message: string,
  more: Pick<Problem, 'severity' | 'suggestions'> = {},
): Problem {
  return { type: 'problem', start, end, kind, name, message, ...more };
}

/** The one finding of a manifest that doesn't parse. Return it alone, and stay quiet about what it might declare. */
export function unreadableManifest(file: string, fault: { offset: number; message: string }): Problem {
  const name = file.slice(file.lastIndexOf('/') + 1);
  const message = `${name} can't be read (${fault.message}), so its dependencies are not checked.`;
  return problem({ start: fault.offset, end: fault.offset + 1 }, 'unreadable-manifest', name, message);
}

interface Advice {
  /** What the finding is about, where that is more than the underlined text. */
  name?: string;
  /** The modules that do have the name. Where there are any, it is no misspelling. */
  homes?: string[];
}

/** Of many namesakes, we can't tell which is meant. */
const MOST_HOMES = 3;

/** A sentence on the modules that do have a name, with a space before it. It may be empty. */
export function whereItIs(name: string, homes: string[]): string {
  return homes.length > 0 && homes.length <= MOST_HOMES
    ? ` "${name}" exists in "${homes.join('", "')}".`
    : '';
}

/** A name that its owner doesn't have. `known` are the real names that could stand in the place of `typed`. */
export function lacking(
  kind: DependencyKind,
  typed: TextRange,
  message: string,
  known: Iterable<string>,
  { name = typed.text, homes = [] }: Advice = {},
): Problem {
  const home = whereItIs(typed.text, homes);
  const suggestions = home
    ? []
    : (kind === 'missing-symbol' ? intendedMembers : nearNames)(typed.text, new Set(known));
  return problem(
    typed,
    kind,
    name,
    message + home + didYouMean(suggestions),
    suggestions[0] ? { suggestions } : {},
  );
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
