// What the extension and the replay panel say to each other.
import type { CheckSummary } from '../server/protocol/checks';
import type { ReplayReport, Side } from '../server/protocol/replay';

export type ToPanel =
  /** The report comes only when it has changed, since it can hold thousands of tests. */
  { root: string; check: CheckSummary; report?: ReplayReport | null };

export type PanelCommand =
  'replay' | 'replayAt' | 'replayAgainstFix' | 'cancelReplay' | 'examineChange' | 'copyReport';

export type FromPanel =
  | { type: 'ready' }
  | { type: 'command'; command: PanelCommand }
  | { type: 'open'; file: string; line?: number }
  | { type: 'diff'; file: string }
  | { type: 'resplit'; sides: Record<string, Side> };
