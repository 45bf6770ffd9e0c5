import type { Finding, WaivedFinding, Waiver } from './findings';
import type { BaseChoice, ReplayReport, TestVerdict } from './replay';
import type { ExaminedHunk } from './review';

export type AccountState =
  'no-change' | 'backed' | 'hollow' | 'failing' | 'undecided' | 'replaying' | 'unchecked';

/** A test that the change adds or edits, where it is written. */
export interface ChangedTest {
  name: string;
  file: string;
  line: number;
  endLine: number;
  change: 'added' | 'edited';
  /** It is a new text in a table of cases, and stands for each test of the file whose name holds it. */
  isPartOfName?: boolean;
}

/** A test with all that is known of it on one state of the code. */
export interface AccountTest extends TestVerdict {
  /** Absent when the change leaves it as it was. */
  change?: ChangedTest['change'];
  /** The check that gave its verdict. Absent for a changed test that no replay has run. */
  checkId?: string;
  provisional?: boolean;
}

/** A report whose tests say whether the change adds or edits them. */
export interface ShownReport extends ReplayReport {
  tests: AccountTest[];
}

export interface NextStep {
  kind: 'run-tests' | 'write-test' | 'keep-script' | 'fix-failure' | 'remove-cause';
  /** One sentence for a person. */
  text: string;
}

/** A person's word that the change keeps behaviour, so that guards are enough. */
export interface DeclaredRefactor {
  reason: string;
  /** For a person: `commit a1b2c3d`, `--refactor`. */
  source: string;
}

export interface Declarations {
  refactor?: DeclaredRefactor;
  /** Those that count. */
  waivers: Waiver[];
  /** The waivers and the refactor that probative.json on the base refuses, each in a few words. */
  refused: string[];
}

/** The answer to "is this change backed by a test that failed before it?", which every surface shows. */
export interface Account extends Declarations {
  state: AccountState;
  /** The answer and its reason, for a person. */
  text: string;
  next?: NextStep;
  /** While `replaying`: what the first run on the base points to. No gate acts on it. */
  provisional?: 'backed' | 'hollow';
  base: BaseChoice;
  /** Production code differs from the base in a way that a test could notice. */
  hasChange: boolean;
  /** The check that says most about the state. */
  checkId?: string;
  /** The checks of this code against this base. */
  checkIds: string[];
  /** Those that the change adds or edits come first. */
  tests: AccountTest[];
  /** The parts of the production change. */
  hunks: (ExaminedHunk & { checkId: string })[];
  findings: Finding[];
  waived: WaivedFinding[];
  /** No test backs the change, and this many made-up inputs that reached all of it showed no difference. */
  agreedInputs?: number;
}

/** An account small enough to send at every change: untouched guards are a count, and failure messages stay behind. */
export interface AccountBrief extends Omit<Account, 'hunks' | 'findings' | 'waivers'> {
  untouchedGuards: number;
  /** Tests that are left out for their number. */
  moreTests: number;
}

/** A guard that the change leaves as it was says nothing about the change, so views fold it away. */
export function isUntouchedGuard({ verdict, change }: AccountTest): boolean {
  return verdict === 'guard' && !change;
}

/** Worth a row of its own: the change adds or edits it, or it is more than a guard. */
export function isNotable({ verdict, change }: AccountTest): boolean {
  return change !== undefined || (verdict !== undefined && verdict !== 'guard');
}

export const CHANGE_LABELS: Record<ChangedTest['change'], string> = { added: 'new', edited: 'edited' };
