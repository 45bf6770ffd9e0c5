import { describe, expect, test } from 'vitest';
import { assess } from '../../server/assess';
import type { CheckOfCode, Facts } from '../../server/assess/facts';
import { briefOf } from '../../server/checks/sentences';
import type { ReplayReport, TestVerdict } from '../../server/protocol/replay';
import type { ExaminedHunk, HunkState } from '../../server/protocol/review';
import type { Verdict } from '../../server/protocol/verdicts';
import { judgeCheck } from '../../server/questions/verdict/judge';

const BASE = { commit: 'base', label: 'HEAD', why: '' };
const LINES: Record<string, number> = { old: 1, fix: 5, other: 9 };
const NEW_TEST = { name: 'fix', file: 'a.test.js', line: 5, endLine: 7, change: 'added' } as const;
let clock = 0;

function testOf([name, verdict]: [string, Verdict]): TestVerdict {
  const candidate = { outcome: verdict === 'failing' ? 'failed' : 'passed' } as const;
  const backs = verdict === 'evidence' || undefined;
  return { key: name, name, file: 'a.test.js', line: LINES[name], verdict, reason: 'Why.', candidate, backs };
}

/** A replay whose tests got these verdicts. Its evidence was examined, and backs the change. */
function replay(steps: string, verdicts: Record<string, Verdict>, report = {}, check = {}): CheckOfCode {
  const tests = Object.entries(verdicts).map(testOf);
  const whole = { ...judgeCheck(tests, true), tests, runners: ['node:test'], findings: [], ...report };
  const about = { id: `${steps} ${++clock}`, steps, command: steps, isAtBase: true, reportedAt: clock };
  return { ...about, report: whole as unknown as ReplayReport, ...check };
}

function seen(steps: string, passed: boolean, more = {}): CheckOfCode {
  return {
    id: `${steps} ${++clock}`,
    steps,
    command: steps,
    isAtBase: true,
    seen: { at: clock, passed },
    ...more,
  };
}

function examined(state: HunkState, more: Partial<ExaminedHunk> = {}) {
  const hunk = {
    file: 'a.js',
    line: 2,
    endLine: 4,
    kind: 'edit',
    state,
    backedBy: [],
    unreached: [],
    ...more,
  };
  const kind = { unproven: 'unproven-change', unreached: 'unreached-change' }[state as string];
  return {
    examination: { hunks: [hunk] },
    findings: kind ? [{ kind, file: 'a.js', line: 2, endLine: 4 }] : [],
  };
}

/** `checks` are given oldest first. */
function account(checks: CheckOfCode[], more: Partial<Facts> = {}) {
  const assessment = assess({
    base: BASE,
    hasChange: true,
    changedTests: [],
    checks: checks.toReversed(),
    ...more,
  });
  const { hunks, findings, tests } = assessment.account;
  return { ...briefOf(assessment), hunks, findings, allTests: tests };
}

/** The same replay, with this result of the examination for each test. */
function withBacking(check: CheckOfCode, backs: boolean | undefined) {
  for (const each of check.report!.tests)
    Object.assign(each, { backs, backsNothingBecause: backs === false ? 'It reads the source.' : undefined });
  return check;
}

const stateOf = (...checks: CheckOfCode[]) => account(checks).state;
const backing = (report = {}) => replay('all', { old: 'guard', fix: 'evidence' }, report);

describe('evidence stands', () => {
  test.each<[string, () => CheckOfCode]>([
    ['a subset', () => replay('some', { old: 'guard' })],
    ['a replay that does not examine it', () => withBacking(backing(), undefined)],
    ['an inconclusive replay', () => replay('all', { old: 'inconclusive', fix: 'inconclusive' })],
    ['a replay that could not start', () => seen('all', true, { obstacle: 'No shell.' })],
    ['a replay at another base', () => replay('all', { fix: 'guard' }, {}, { isAtBase: false })],
  ])('after %s', (_, later) => {
    expect(account([backing(), later()])).toMatchObject({
      state: 'backed',
      allTests: [{ name: 'fix', verdict: 'evidence' }, { verdict: 'guard' }],
    });
  });

  test('until a newer replay gives the test another verdict, which also withdraws what was said of the hunks', () => {
    const proved = backing(examined('backed', { backedBy: ['fix'] }));
    expect(account([proved, replay('one', { fix: 'guard' })])).toMatchObject({ state: 'hollow', hunks: [] });
    expect(stateOf(backing(), replay('all', { fix: 'flaky' }))).toBe('undecided');
    expect(stateOf(replay('all', { fix: 'guard' }), backing())).toBe('backed');
  });
});

describe('a test that fails without the change', () => {
  test('backs nothing at another base', () => {
    expect(stateOf(replay('all', { fix: 'evidence' }, {}, { isAtBase: false }))).toBe('unchecked');
  });

  test('backs nothing until it is examined', () => {
    const unexamined = withBacking(backing(), undefined);
    expect(account([unexamined])).toMatchObject({
      state: 'unexamined',
      outcome: 'undecided',
      next: { kind: 'examine' },
    });
    expect(stateOf({ ...unexamined, isUnderWay: true })).toBe('replaying');
  });

  test('backs nothing once it is refuted, though a later replay does not examine it', () => {
    expect(account([withBacking(backing(), false), withBacking(backing(), undefined)])).toMatchObject({
      state: 'hollow',
      text: expect.stringContaining('It reads the source.'),
    });
  });

  test('only shows the change if it is a throwaway script', () => {
    expect(account([{ ...backing(), isThrowaway: true }])).toMatchObject({
      state: 'shown',
      outcome: 'failed',
    });
  });
});

test('an error fails a backed change, until the same command is examined again without it', () => {
  const error = { kind: 'weakened-test', severity: 'error', file: 'a.test.js', line: 1 };
  const weakened = backing({ ...examined('backed'), findings: [error] });
  expect(account([weakened])).toMatchObject({
    state: 'backed',
    outcome: 'failed',
    text: expect.stringMatching(/^The change has 1 error to fix\. Apart from that/),
    next: { kind: 'fix-findings' },
  });
  expect(account([weakened, replay('some', { fix: 'evidence' }, examined('backed'))]).outcome).toBe('failed');
  expect(account([weakened, backing(examined('backed'))]).outcome).toBe('passed');
});

test('a new test that was skipped is named, as it may be the evidence on another machine', () => {
  const check = replay('all', { old: 'guard' });
  const skipped = {
    ...testOf(['fix', 'guard']),
    verdict: undefined,
    candidate: { outcome: 'skipped' },
  } as const;
  check.report!.tests.push(skipped);
  expect(account([check], { changedTests: [NEW_TEST] })).toMatchObject({
    state: 'hollow',
    text: 'Not backed: no test failed before this change, and the new test "fix" was skipped here.',
  });
});

describe('a failure stands', () => {
  test('until the same command passes, where its tests are not known', () => {
    const earlier = [seen('all', false), replay('some', { fix: 'evidence' })];
    expect(account(earlier)).toMatchObject({
      state: 'failing',
      text: expect.stringContaining('"all" failed'),
    });
    expect(stateOf(...earlier, seen('all', true))).toBe('backed');
  });

  test('until the same test passes, whatever the base', () => {
    const earlier = [
      replay('all', { old: 'failing' }, {}, { isAtBase: false }),
      replay('some', { fix: 'evidence' }),
    ];
    expect(account(earlier)).toMatchObject({
      state: 'failing',
      text: 'Not backed: "old" fails on this code.',
    });
    expect(stateOf(...earlier, replay('other', { old: 'guard' }))).toBe('backed');
  });

  test('when its replay was inconclusive', () => {
    expect(stateOf(seen('all', false), replay('all', { old: 'inconclusive' }), backing())).toBe('backed');
    expect(stateOf(seen('all', false), replay('all', { old: 'inconclusive' }))).toBe('failing');
  });

  test('but not that of a command whose replay shows that it starts no test', () => {
    const failed = seen('typo', false, { expectsRunner: true });
    const passing = backing();
    const replayed = replay(
      'typo',
      { command: 'failing' },
      { runners: [] },
      { seen: failed.seen, expectsRunner: true },
    );
    expect([stateOf(failed, passing), stateOf(replayed, passing)]).toEqual(['failing', 'backed']);
    expect(account([replayed])).toMatchObject({ state: 'hollow', text: 'Not backed: "typo" ran no test.' });
  });

  test('of a script that passes on the base, though another passes; a mistyped one is forgiven', () => {
    const script = (steps: string, verdict: Verdict) => replay(steps, { command: verdict }, { runners: [] });
    const [broken, mistyped] = [script('a.sh', 'failing'), script('typo.sh', 'failing')];
    broken.report!.tests[0].base = { outcome: 'passed' };
    expect(stateOf(broken, script('b.sh', 'evidence'))).toBe('failing');
    expect([stateOf(mistyped), stateOf(mistyped, script('b.sh', 'evidence'))]).toEqual(['failing', 'backed']);
  });
});

describe('the tests of the change', () => {
  test('come first, and a hollow one is named', () => {
    const hollow = account([replay('all', { old: 'guard', fix: 'guard' })], { changedTests: [NEW_TEST] });
    expect(hollow).toMatchObject({
      text: 'Not backed: the new test "fix" passes without the change too.',
      next: { kind: 'write-test' },
      tests: [{ name: 'fix', change: 'added' }],
      untouchedGuards: 1,
    });
  });

  test('that no replay has run are the next step', () => {
    expect(account([replay('some', { old: 'guard' })], { changedTests: [NEW_TEST] })).toMatchObject({
      state: 'hollow',
      next: { kind: 'run-tests', text: expect.stringContaining('the new test "fix"') },
    });
  });
});

describe('a hunk', () => {
  const cursor = () => replay('one', { old: 'guard' }, examined('unproven'));
  const summary = (checks: CheckOfCode[], more = {}) => {
    const { hunks, findings } = account(checks, more);
    return [hunks[0].state, ...findings.map(({ kind }) => kind)];
  };

  test('is backed if any test backs it', () => {
    expect(summary([backing(examined('backed', { backedBy: ['fix'] })), cursor()])).toEqual(['backed']);
  });

  test('is unproven only if every known test was tried', () => {
    expect(summary([cursor()])).toEqual(['unproven', 'unproven-change']);
    expect(summary([{ ...cursor(), isSubset: true }])).toEqual(['unexamined']);
    expect(summary([backing(), cursor()])).toEqual(['unexamined']);
    expect(summary([cursor()], { earlierTests: ['other'] })).toEqual(['unexamined']);
    expect(summary([cursor()], { changedTests: [NEW_TEST] })).toEqual(['unexamined']);
  });

  test('is never run only where no check runs it', () => {
    const partly = replay(
      'other',
      { fix: 'evidence' },
      examined('backed', { unreached: [{ line: 4, endLine: 4 }] }),
    );
    const { hunks, findings } = account([partly, replay('one', { old: 'guard' }, examined('unreached'))]);
    expect([hunks[0].unreached, findings]).toEqual([[{ line: 4, endLine: 4 }], []]);
  });
});

test('a run that could not be judged counts only until another is', () => {
  const unstarted = () => replay('pytest', { command: 'inconclusive' }, { runners: [] });
  expect(stateOf(unstarted())).toBe('undecided');
  expect(stateOf(seen('stash', true, { obstacle: 'It changes the tree.' }))).toBe('undecided');
  expect(stateOf(replay('all', { old: 'guard' }), unstarted())).toBe('hollow');
});

describe('how much is checked', () => {
  const withHunks = (...states: [string | undefined, HunkState, Partial<ExaminedHunk>?][]) => ({
    examination: {
      hunks: states.map(
        ([name, state, more], at) =>
          examined(state, { name, line: at + 1, endLine: at + 1, ...more }).examination.hunks[0],
      ),
    },
  });

  test('is counted by function, and stands in the headline', () => {
    const report = withHunks(
      ['a', 'backed'],
      ['b', 'backed'],
      ['b', 'unreached'],
      ['c', 'unproven'],
      ['c', 'unreached'],
      ['d', 'unreached'],
      ['e', 'unproven'],
      ['e', 'unexamined'],
    );
    expect(account([backing(report)])).toMatchObject({
      extent: { short: '2/5 checked' },
      text: 'Backed by 1 test that failed before this change. Tests check 2 of 5 changed functions (1 only in part); 1 is only run, 1 is never run and 1 is not examined.',
    });
  });

  test('claims no run that coverage did not show, and counts each hunk outside a function', () => {
    const report = withHunks([undefined, 'backed'], [undefined, 'unproven', { reachUnknown: true }]);
    expect(account([backing(report)]).extent?.text).toBe(
      'Tests check 1 of 2 changed parts; 1 is at most run',
    );
  });

  test('is how much is run, in a refactor', () => {
    const guards = replay('all', { old: 'guard' }, withHunks(['a', 'unproven'], ['b', 'unreached']));
    const declarations = { refactor: { reason: 'same', source: '--refactor' }, waivers: [], refused: [] };
    expect(account([guards], { declarations }).extent?.text).toBe(
      'Tests run 1 of 2 changed functions; 1 is never run',
    );
  });

  test('names the functions that no test runs once they are more than half, also after a subset', () => {
    const half = withHunks(['a', 'backed'], ['b', 'unreached']);
    const most = withHunks(['a', 'backed'], ['b', 'unreached'], ['c', 'unreached']);
    expect(account([backing(half)]).text).not.toContain('No replayed test');
    expect(account([{ ...backing(most), isSubset: true }]).text).toContain(
      '2 are not examined. No replayed test runs "b" in a.js, "c" in a.js.',
    );
  });
});

test('a backed change is undecided until its old tests have been tried', () => {
  const { examination } = examined('backed');
  const cutShort = replay(
    'all',
    { fix: 'evidence' },
    { examination: { ...examination, untried: 'Out of time.' } },
  );
  expect(account([cutShort])).toMatchObject({
    outcome: 'undecided',
    text: expect.stringContaining('Out of time.'),
  });
  expect(account([cutShort, replay('all', { fix: 'evidence' }, { examination })]).outcome).toBe('passed');
});
