// What the extension and the replay panel say to each other.
import type { AccountBrief, ShownReport } from '../server/protocol/account';
import type { CheckSummary } from '../server/protocol/checks';
import type { Side } from '../server/protocol/replay';

export interface PanelSubject {
  root: string;
  name: string;
  check: CheckSummary;
  account?: AccountBrief;
  /** The account rests on this check. */
  isCounted: boolean;
  unsaved: boolean;
}

/** The report comes only when it has changed, since it can hold thousands of tests. `gone`: the check is not listed. */
export type ToPanel = (PanelSubject & { report?: ShownReport | null }) | 'gone';

export type PanelCommand =
  | 'replay'
  | 'replayLast'
  | 'askForTest'
  | 'addOfferedTest'
  | 'chooseChange'
  | 'grantAccess'
  | 'replayAt'
  | 'replayAgainstFix'
  | 'cancelReplay'
  | 'examineChange'
  | 'copyReport';

export type FromPanel =
  | { type: 'ready' }
  | { type: 'command'; command: PanelCommand }
  | { type: 'open'; file: string; line?: number }
  | { type: 'diff'; file: string }
  | { type: 'resplit'; sides: Record<string, Side> };
