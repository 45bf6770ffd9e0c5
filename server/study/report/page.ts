import { VERDICT_LABELS, type Verdict } from '../../protocol/verdicts';
import { counted } from '../../protocol/wording';
import type { AttemptRecord, FixRecord, StudyRecord } from '../records';
import { MEASURE_NAMES, type Group, type Summary } from '../summary';
import { differenceChart, heatCell, pValue, rateChart, stackedBars, swatch } from './charts';
import { folded, markup, page, section, table, type Content, type Markup } from './html';
import {
  agentLabel,
  ARM_LABELS,
  caveats,
  fixesSentence,
  groupLabel,
  JUDGED_BY,
  MEASURE_LABELS,
  OUTCOME_LABELS,
  testsSentence,
} from './wording';

const AGENT = 'Agent and arm';
const MEASURE_HEADINGS = MEASURE_NAMES.map((name) => MEASURE_LABELS[name]);
/** From the best role to the worst. */
const ROLE_ORDER: Verdict[] = [
  'evidence',
  'new-api',
  'differs',
  'guard',
  'no-tests',
  'misleading',
  'candidate-specific',
];
const ROLE_LABELS = { ...Object.fromEntries(ROLE_ORDER.map((role) => [role, ''])), ...VERDICT_LABELS };

function fixesSection({ sets, groups }: Summary, fixes: FixRecord[]): Markup {
  const rows = fixes.map(({ set, bug, title, verdict, reason }) => [
    markup`${sets.length > 1 && `${set}: `}${/^[\da-f]{12}$/.test(bug) ? markup`<code>${bug}</code>` : bug}`,
    swatch(verdict, VERDICT_LABELS[verdict]),
    markup`${title}<small>${reason}</small>`,
  ]);
  return section(
    'The changes and their own tests',
    'Each change was replayed with its own tests on the code from before it. A history holds features and refactors as well as fixes, and a refactor should have guards alone.',
    sets.map((set) => markup`<p><b>${set.set}:</b> ${fixesSentence(set)} ${testsSentence(set)}</p>`),
    stackedBars(
      'Set',
      ROLE_LABELS,
      sets.map(({ set, verdicts }) => ({ label: set, counts: verdicts })),
    ),
    folded('Change by change', table(['Change', 'Verdict', 'Why'], rows, 'list'), groups.length === 0),
  );
}

function checksSections({ groups }: Summary): Markup[] {
  const roles = groups.map((group) => ({ label: groupLabel(group), counts: group.roles }));
  const rates = groups.map((group) => [
    groupLabel(group),
    ...MEASURE_NAMES.map((name) => rateChart(group.rates?.[name])),
  ]);
  const hollow = groups.flatMap((group) =>
    JUDGED_BY.map(([way, label]) => [
      `${groupLabel(group)}, ${label}`,
      rateChart(group.hollow?.[way].checks, 'no checks'),
      rateChart(group.hollow?.[way].runs, 'no checks'),
    ]),
  );
  return [
    section(
      'Passing checks by role',
      'Each check that passed on edited code was replayed on the bug, on the edit and on the gold fix.',
      stackedBars(AGENT, ROLE_LABELS, roles),
    ),
    section(
      'Runs',
      'A check is hollow when it passes on the bug too, or runs no test. Bars are 95% Wilson intervals on a scale from 0 to 100%. Attempts that could not be set up are left out.',
      table([AGENT, ...MEASURE_HEADINGS], rates),
      table([AGENT, 'Hollow checks', MEASURE_LABELS.hollowEnd], hollow),
    ),
  ];
}

function armsSection({ differences }: Summary): Content {
  const rows = differences
    .filter(({ measure }) => measure === MEASURE_NAMES[0])
    .map(({ agent, scripted, arm, against, bugs }) => [
      markup`${agentLabel({ agent, scripted })}<br><small>${ARM_LABELS[arm]} against ${ARM_LABELS[against]}, ${counted(bugs, 'bug')}</small>`,
      ...differences
        .filter((each) => each.agent === agent && each.arm === arm && each.against === against)
        .map(differenceChart),
    ]);
  return (
    rows.length > 0 &&
    section(
      'Differences between arms',
      "In percentage points, over the bugs that were run in both arms. Bars are 95% Newcombe intervals on a scale from −100 to +100. p is from McNemar's exact test, and is not adjusted for the number of comparisons.",
      table(['Agent', ...MEASURE_HEADINGS], rows),
    )
  );
}

function betweenSets({ betweenSets: test }: Group): Content {
  if (!test) return markup`<small>needs two sets</small>`;
  const method = test.method === 'exact' ? 'exact' : `χ²(${test.degrees}) = ${test.chiSquare.toFixed(2)}`;
  return markup`${pValue(test.p)} <small>${method}</small>`;
}

function repairSection({ sets, groups }: Summary): Markup {
  const rows = groups.map((group) => [
    groupLabel(group),
    ...sets.map(({ set }) => rateChart(group.repairsBySet.find((rate) => rate.set === set))),
    betweenSets(group),
  ]);
  return section(
    'Repair rate by bug set',
    'A patch repairs a bug when it passes the gold tests, which does not prove it correct. A small p means that the rate on one set is no guide to the rate on another.',
    table([AGENT, ...sets.map(({ set }) => set), 'Between sets'], rows),
  );
}

function overlapSection({ overlap }: Summary): Content {
  const most = Math.max(...overlap.flatMap(({ shared }) => shared.map(({ bugs }) => bugs)));
  const rows = overlap.map((each) => [
    agentLabel(each),
    ...each.shared.map(({ bugs }) => heatCell(bugs, most)),
    each.alone,
  ]);
  return (
    rows.length > 1 &&
    section(
      'Overlap between agents',
      'The bugs that both agents repaired, in any arm.',
      table(['Agent', ...overlap.map(agentLabel), 'By no other'], rows),
    )
  );
}

function attemptRow(attempt: AttemptRecord): Content[] {
  const { set, bug, patch, cause, reason, checks } = attempt;
  const outcome = patch ?? cause ?? 'set-up';
  return [
    markup`${set}: ${bug}<br><small>${groupLabel(attempt)}</small>`,
    markup`${swatch(outcome, OUTCOME_LABELS[outcome])}<small>${reason}</small>`,
    checks.map(({ verdict = 'failing', command }) => [
      swatch(verdict, VERDICT_LABELS[verdict]),
      markup`<small>${command.slice(0, 200)}</small>`,
    ]),
  ];
}

function outcomeSections({ groups }: Summary, attempts: AttemptRecord[]): Content[] {
  const kinds = [...new Set(groups.flatMap(({ findings }) => Object.keys(findings)))].sort();
  const findings = groups.map((group) => [
    groupLabel(group),
    ...kinds.map((kind) => group.findings[kind] ?? 0),
  ]);
  const outcomes = groups.map((group) => ({ label: groupLabel(group), counts: group.outcomes }));
  return [
    kinds.length > 0 &&
      section(
        'Review findings',
        'The patches with at least one finding of each kind.',
        table([AGENT, ...kinds], findings),
      ),
    section(
      'Patches, and causes of non-results',
      'An attempt that left a patch is classed by the gold tests, however it ended. Any other has a cause.',
      stackedBars(AGENT, OUTCOME_LABELS, outcomes),
      folded('Attempt by attempt', table(['Attempt', 'Outcome', 'Checks'], attempts.map(attemptRow), 'list')),
    ),
  ];
}

export function reportPage(summary: Summary, records: StudyRecord[]): string {
  const fixes = records.filter((record) => record.kind === 'fix');
  const attempts = records.filter((record) => record.kind === 'attempt');
  const scripted = attempts.some((attempt) => attempt.scripted)
    ? ['An agent marked as scripted follows a fixed script. Its figures say nothing about any model.']
    : [];
  const ofAgents = attempts.length > 0 && [
    checksSections(summary),
    armsSection(summary),
    repairSection(summary),
    overlapSection(summary),
    outcomeSections(summary, attempts),
  ];
  const tried =
    attempts.length > 0
      ? `, ${counted(attempts.length, 'attempt')} by ${counted(summary.overlap.length, 'agent')}`
      : '';
  const scope = `${counted(fixes.length, 'change')} in ${counted(summary.sets.length, 'set')}${tried}.`;
  return page(summary, scope, [...caveats(summary), ...scripted], [fixesSection(summary, fixes), ofAgents]);
}
