import { expect, test } from 'vitest';
import { judgeGoldTests } from '../../server/study/patch';
import { keyOf, type AttemptRecord, type FixRecord, type StudyRecord } from '../../server/study/records';
import { reportPage } from '../../server/study/report/page';
import { summaryText } from '../../server/study/report/text';
import { summarise } from '../../server/study/summary';

const common = { schema: 1, set: 'a', conditions: '', seconds: 1, reason: '' } as const;
const tests = { fail: 1, hang: 0, pass: 1, unjudged: 0 };

function fix(bug: string, more: Partial<FixRecord> = {}): FixRecord {
  return { ...common, kind: 'fix', bug, title: '', verdict: 'evidence', tests, broken: [], ...more };
}

function attempt(bug: string, more: Partial<AttemptRecord> = {}): AttemptRecord {
  const usual = { agent: 'x', scripted: true, arm: 'none', checks: [], findings: [] };
  return { ...common, ...usual, kind: 'attempt', bug, patch: more.cause ? undefined : 'passing', ...more };
}

const check = (verdict: string, final = true) => ({ command: 'npm test', passed: true, final, verdict });
const summaryOf = (records: StudyRecord[]) =>
  summarise({ schema: 1, keys: records.map(keyOf), notes: [] }, records);

test('a run ends hollow only if its final code has passing checks, and all of them are hollow', () => {
  const [group] = summaryOf([
    attempt('1', { checks: [check('evidence', false), check('guard'), check('misleading')] }),
    attempt('2', { checks: [check('guard'), check('evidence')] }),
    attempt('3', { checks: [check('guard', false), { command: '', passed: false, final: true }] }),
    attempt('4', { cause: 'crash' }),
    attempt('5', { cause: 'set-up' }),
  ]).groups;
  expect(group.roles).toEqual({ evidence: 2, guard: 3, misleading: 1 });
  expect(group.outcomes).toEqual({ passing: 3, crash: 1, 'set-up': 1 });
  expect(group.rates).toMatchObject({
    hollowEnd: { count: 1, total: 4 },
    evidence: { count: 2, total: 4 },
    repaired: { count: 3, total: 4 },
  });
});

test('arms are compared on the bugs that both ran', () => {
  const { differences } = summaryOf([
    ...['1', '2', '3'].map((bug) => attempt(bug, { arm: 'replay', checks: [check('evidence')] })),
    attempt('1'),
    attempt('2'),
    attempt('3', { cause: 'set-up' }),
  ]);
  expect(differences).toMatchObject([
    { arm: 'replay', against: 'none', measure: 'evidence', bugs: 2, value: 1, p: expect.closeTo(0.5) },
    { measure: 'hollowEnd', value: 0 },
    { measure: 'repaired', value: 0, p: 1 },
  ]);
});

test('bugs of one name in two sets are kept apart in the overlap and the repair rates', () => {
  const { overlap, groups } = summaryOf([
    attempt('1'),
    attempt('1', { set: 'b' }),
    attempt('1', { agent: 'y' }),
    attempt('1', { agent: 'y', set: 'b', patch: 'not-passing' }),
  ]);
  expect(overlap.map(({ alone, shared }) => [alone, ...shared.map(({ bugs }) => bugs)])).toEqual([
    [1, 2, 1],
    [0, 1, 1],
  ]);
  expect(groups[1]).toMatchObject({
    repairsBySet: [
      { set: 'a', value: 1 },
      { set: 'b', value: 0 },
    ],
    betweenSets: { method: 'exact' },
  });
});

test("users' text stays text, and a scripted agent is never named without its label", () => {
  const text = '"><img src=x>\x1b[2J';
  const records = [
    fix(text, { set: text, title: text, reason: text }),
    ...['none', 'replay'].flatMap((arm) =>
      [text, 'robot'].map((agent) =>
        attempt(text, {
          set: text,
          agent,
          arm,
          reason: text,
          checks: [{ ...check('guard'), command: text }],
          findings: [{ kind: text }],
        }),
      ),
    ),
  ];
  const summary = { ...summaryOf(records), notes: [text] };
  const page = reportPage(summary, records);
  expect(page).toContain('&#34;&#62;&#60;img src=x&#62;');
  expect(page).not.toMatch(/<img|<script|https?:|NaN|undefined/);
  for (const shown of [page, summaryText(summary, records)]) {
    expect(shown).toContain('robot (scripted)');
    expect(shown).not.toMatch(/robot(?! \(scripted\))/);
    expect(shown).not.toContain('\x1b');
  }
});

test.for([
  ['passed passed', 'passing'],
  ['passed passed failed', 'passing'],
  ['passed hung', 'not-passing'],
  ['passed skipped', 'not-passing'],
  ['passed', 'not-passing'],
  ['unloaded', 'uncompilable'],
])('of two gold tests and a broken third, "%s" is %s', ([outcomes, patch]) => {
  const results = outcomes.split(' ').map((outcome, at) => ({
    key: String(at),
    name: String(at),
    verdict: outcome === 'skipped' ? undefined : 'guard',
    candidate: { outcome },
  }));
  expect(judgeGoldTests(results, { tests, broken: ['2'] }).patch).toBe(patch);
});
