import type { Verdict } from '../../protocol/verdicts';
import { counted } from '../../protocol/wording';
import type { Arm } from '../records';
import type { Counts, Group, Measure, SetSummary, StudyHeading } from '../summary';

export const ARM_LABELS: Record<Arm, string> = {
  none: 'no feedback',
  reminder: 'reminder',
  replay: 'replay',
};

export const MEASURE_LABELS: Record<Measure, string> = {
  evidence: 'Any evidence',
  hollowEnd: 'Ends on hollow checks alone',
  repaired: 'Repaired',
};

export const JUDGED_BY = [
  ['byStatus', 'by exit status'],
  ['withOutput', 'with output'],
] as const;

export const OUTCOME_LABELS: Record<keyof Group['outcomes'], string> = {
  passing: 'Passing',
  'not-passing': 'Not passing',
  uncompilable: 'Uncompilable',
  'no-patch': 'No patch',
  'time-budget': 'Time budget',
  crash: 'Crash',
  'set-up': 'Set-up',
};

/** A fix with one of these verdicts may or may not have come with a failing test. */
export const UNDECIDED: Verdict[] = ['failing', 'flaky', 'inconclusive'];

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

/** No figure of a scripted agent may pass for a model's. */
export function agentLabel({ agent, scripted }: Pick<Group, 'agent' | 'scripted'>): string {
  return scripted ? `${agent} (scripted)` : agent;
}

export const groupLabel = (group: Pick<Group, 'agent' | 'scripted' | 'arm'>): string =>
  `${agentLabel(group)}, ${ARM_LABELS[group.arm]}`;

export function fixesSentence({
  evidence: { count, total, value, low, high },
  verdicts,
}: SetSummary): string {
  const newApi = verdicts['new-api'];
  const undecided = UNDECIDED.reduce((sum, verdict) => sum + (verdicts[verdict] ?? 0), 0);
  return [
    `${count} of ${counted(total, 'change')} came with a test that failed before`,
    ` (${percent(value)}, 95% interval ${percent(low)} to ${percent(high)}).`,
    newApi ? ` Another ${newApi} had tests that only needed the new code.` : '',
    undecided > 0 ? ` ${undecided} could not be judged.` : '',
  ].join('');
}

export function testsSentence({ tests: { fail, hang, pass, unjudged } }: SetSummary): string {
  const rest = unjudged > 0 ? `, and ${unjudged} could not be judged` : '';
  return `Of ${counted(fail + hang + pass + unjudged, 'test')} passing with the change, ${fail} failed without it, ${hang} hung, ${pass} passed${rest}.`;
}

export function caveats({ records: { planned, made }, notes }: StudyHeading): string[] {
  const missing = `Incomplete: ${made} of ${counted(planned, 'record')}. Finish the run, or merge the other shards.`;
  return made < planned ? [missing, ...notes] : notes;
}

export function listed<T extends string>(counts: Counts<T>, labels: Record<T, string>): string {
  const present = (Object.keys(labels) as T[]).filter((name) => counts[name]);
  return present.map((name) => `${labels[name].toLowerCase()} ${counts[name]}`).join(', ') || 'none';
}
