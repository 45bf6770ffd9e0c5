import { failsWithoutChange, isHollow, type Verdict } from '../protocol/verdicts';
import {
  ARMS,
  keyOf,
  type Arm,
  type AttemptRecord,
  type FixRecord,
  type Plan,
  type StudyRecord,
} from './records';
import {
  compareRates,
  difference,
  estimate,
  pairedP,
  type Comparison,
  type Estimate,
  type Proportion,
} from './statistics';

export type Counts<T extends string> = Partial<Record<T, number>>;
export type Rate = Proportion & Estimate;

const passingChecks = ({ checks }: AttemptRecord): AttemptRecord['checks'] =>
  checks.filter(({ passed }) => passed);

/** The passing checks that a replay could judge. */
const judgedChecks = (attempt: AttemptRecord): AttemptRecord['checks'] =>
  passingChecks(attempt).filter(({ verdict }) => verdict && verdict !== 'inconclusive');

/** Judged by its exit status alone, a script that prints something else says nothing either. */
const isHollowByStatus = (verdict: Verdict): boolean => isHollow(verdict) || verdict === 'differs';

function endsOn(attempt: AttemptRecord, saysNothing: (verdict: Verdict) => boolean): boolean {
  const last = judgedChecks(attempt).filter(({ final }) => final);
  return last.length > 0 && last.every(({ verdict }) => verdict && saysNothing(verdict));
}

/** What is asked of each run of an agent. */
const MEASURES = {
  evidence: (attempt) => passingChecks(attempt).some(({ verdict }) => verdict && failsWithoutChange(verdict)),
  hollowEnd: (attempt) => endsOn(attempt, isHollow),
  repaired: ({ patch }) => patch === 'passing',
} satisfies Record<string, (attempt: AttemptRecord) => boolean>;

export type Measure = keyof typeof MEASURES;
export const MEASURE_NAMES = Object.keys(MEASURES) as Measure[];

export interface SetSummary {
  set: string;
  verdicts: Counts<Verdict>;
  /** Fixes that came with a test that failed before them, for a reason other than a missing name. */
  evidence: Rate;
  tests: FixRecord['tests'];
}

/** One agent in one arm. Attempts that could not be set up are in `outcomes`, and in no rate. */
export interface Group {
  agent: string;
  scripted: boolean;
  arm: Arm;
  roles: Counts<Verdict>;
  outcomes: Counts<Required<AttemptRecord>['patch' | 'cause']>;
  /** Attempts with at least one finding of each kind. */
  findings: Counts<string>;
  rates?: Record<Measure, Rate>;
  /** The share of the judged passing checks that are hollow, and of the runs that end on such checks alone. */
  hollow?: Record<'byStatus' | 'withOutput', { checks: Rate; runs: Rate }>;
  repairsBySet: ({ set: string } & Rate)[];
  betweenSets?: Comparison;
}

interface ArmDifference extends Estimate, Pick<Group, 'agent' | 'scripted' | 'arm'> {
  against: Arm;
  measure: Measure;
  bugs: number;
  p: number;
}

/** The bugs that an agent repaired in any arm: how many no other did, and how many each agent also did. */
export interface Overlap extends Pick<Group, 'agent' | 'scripted'> {
  alone: number;
  shared: { agent: string; bugs: number }[];
}

export interface StudyHeading extends Pick<Plan, 'notes' | 'subjects' | 'date'> {
  records: { planned: number; made: number };
}

export interface Summary extends StudyHeading {
  sets: SetSummary[];
  groups: Group[];
  differences: ArmDifference[];
  overlap: Overlap[];
}

export function groupsOf<T>(items: T[], nameOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(nameOf(item));
    if (group) group.push(item);
    else groups.set(nameOf(item), [item]);
  }
  return [...groups.values()];
}

export function tally<T extends string>(values: T[]): Counts<T> {
  return Object.fromEntries(groupsOf(values, String).map((same) => [same[0], same.length])) as Counts<T>;
}

export function rateOf<T>(items: T[], holds: (item: T) => boolean): Rate {
  const proportion = { count: items.filter(holds).length, total: items.length };
  return { ...proportion, ...estimate(proportion) };
}

const bugOf = ({ set, bug }: StudyRecord): string => keyOf({ set, bug });
const wasRun = ({ cause }: AttemptRecord): boolean => cause !== 'set-up';

function summariseSet(fixes: [FixRecord, ...FixRecord[]]): SetSummary {
  const total = (kind: keyof FixRecord['tests']): number =>
    fixes.reduce((sum, { tests }) => sum + tests[kind], 0);
  return {
    set: fixes[0].set,
    verdicts: tally(fixes.map(({ verdict }) => verdict)),
    evidence: rateOf(fixes, ({ verdict }) => verdict === 'evidence'),
    tests: { fail: total('fail'), hang: total('hang'), pass: total('pass'), unjudged: total('unjudged') },
  };
}

function summariseGroup(attempts: [AttemptRecord, ...AttemptRecord[]]): Group {
  const { agent, scripted, arm } = attempts[0];
  const runs = attempts.filter(wasRun);
  const rates = MEASURE_NAMES.map((measure) => [measure, rateOf(runs, MEASURES[measure])]);
  const repairsBySet = groupsOf(runs, ({ set }) => set).map((ofSet) => ({
    set: ofSet[0].set,
    ...rateOf(ofSet, MEASURES.repaired),
  }));
  const verdicts = runs.flatMap(judgedChecks).flatMap(({ verdict }) => verdict ?? []);
  const sharesBy = (saysNothing: typeof isHollow): { checks: Rate; runs: Rate } => ({
    checks: rateOf(verdicts, saysNothing),
    runs: rateOf(runs, (attempt) => endsOn(attempt, saysNothing)),
  });
  return {
    agent,
    scripted,
    arm,
    hollow:
      verdicts.length > 0
        ? { byStatus: sharesBy(isHollowByStatus), withOutput: sharesBy(isHollow) }
        : undefined,
    roles: tally(runs.flatMap(passingChecks).flatMap(({ verdict }) => verdict ?? [])),
    outcomes: tally(attempts.flatMap(({ patch, cause }) => patch ?? cause ?? [])),
    findings: tally(runs.flatMap(({ findings }) => [...new Set(findings.map(({ kind }) => kind))])),
    rates: runs.length > 0 ? (Object.fromEntries(rates) as Group['rates']) : undefined,
    repairsBySet,
    betweenSets: repairsBySet.length > 1 ? compareRates(repairsBySet) : undefined,
  };
}

/** Only the bugs that were run in both arms count. */
function compareArms(later: [AttemptRecord, ...AttemptRecord[]], earlier: typeof later): ArmDifference[] {
  const { agent, scripted, arm } = later[0];
  const before = new Map(earlier.map((attempt) => [bugOf(attempt), attempt]));
  const pairs = later.flatMap((to) => {
    const from = before.get(bugOf(to));
    return from ? { from, to } : [];
  });
  return (pairs.length > 0 ? MEASURE_NAMES : []).map((measure) => {
    const holds = MEASURES[measure];
    const gained = pairs.filter(({ from, to }) => holds(to) && !holds(from)).length;
    const lost = pairs.filter(({ from, to }) => holds(from) && !holds(to)).length;
    const [to, from] = [rateOf(pairs, (pair) => holds(pair.to)), rateOf(pairs, (pair) => holds(pair.from))];
    const subject = { agent, scripted, arm, against: earlier[0].arm, measure, bugs: pairs.length };
    return { ...subject, ...difference(to, from), p: pairedP(gained, lost) };
  });
}

function armDifferences(ofAgent: AttemptRecord[]): ArmDifference[] {
  const arms = groupsOf(ofAgent.filter(wasRun), ({ arm }) => arm).sort(
    (a, b) => ARMS.indexOf(a[0].arm) - ARMS.indexOf(b[0].arm),
  );
  return arms.flatMap((later, at) => arms.slice(0, at).flatMap((earlier) => compareArms(later, earlier)));
}

function overlapOf(byAgent: [AttemptRecord, ...AttemptRecord[]][]): Overlap[] {
  const repairs = byAgent.map((attempts) => ({
    agent: attempts[0].agent,
    scripted: attempts[0].scripted,
    bugs: new Set(attempts.filter(MEASURES.repaired).map(bugOf)),
  }));
  return repairs.map(({ agent, scripted, bugs }) => ({
    agent,
    scripted,
    alone: [...bugs].filter((bug) => repairs.every((other) => other.agent === agent || !other.bugs.has(bug)))
      .length,
    shared: repairs.map((other) => ({
      agent: other.agent,
      bugs: [...bugs].filter((bug) => other.bugs.has(bug)).length,
    })),
  }));
}

export function headingOf({ keys, notes, subjects, date }: Plan, records: StudyRecord[]): StudyHeading {
  return { records: { planned: keys.length, made: records.length }, notes, subjects, date };
}

export function summarise(plan: Plan, records: StudyRecord[]): Summary {
  const fixes = records.filter((record) => record.kind === 'fix');
  const attempts = records.filter((record) => record.kind === 'attempt');
  const byAgent = groupsOf(attempts, ({ agent }) => agent);
  return {
    ...headingOf(plan, records),
    sets: groupsOf(fixes, ({ set }) => set).map(summariseSet),
    groups: byAgent.flatMap((ofAgent) => groupsOf(ofAgent, ({ arm }) => arm).map(summariseGroup)),
    differences: byAgent.flatMap(armDifferences),
    overlap: overlapOf(byAgent),
  };
}
