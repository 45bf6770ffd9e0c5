// The facts about a change that no check holds. They lie in the ledger's notes, where every surface finds them.
import type { Ledger } from '../../ledger/ledger';
import type { DeclaredRefactor } from '../../protocol/account';
import type { Finding } from '../../protocol/findings';

export interface ChangeNotes {
  /** What the last call of the gate was told and found. */
  gate?: { refactor?: DeclaredRefactor; lacksCommand?: boolean };
  /** What the last look-up found. `blob` is the version of the file that was read. */
  dependencies?: { finding: Finding; blob?: string }[];
}

const keyOf = (code: string, base: string): string => `change:${code}:${base}`;

export function notesOn(ledger: Ledger, code: string, base: string): ChangeNotes {
  return ledger.note<ChangeNotes>(keyOf(code, base)) ?? {};
}

/** Each field replaces the earlier one of its name. */
export function addNotes(ledger: Ledger, code: string, base: string, added: ChangeNotes): void {
  const known = notesOn(ledger, code, base);
  const notes = { ...known, ...added };
  if (JSON.stringify(notes) !== JSON.stringify(known)) ledger.setNote(keyOf(code, base), notes);
}
