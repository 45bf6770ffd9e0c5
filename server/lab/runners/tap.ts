import type { EventLog, Result } from 'tap-parser';
import type { ReportedTest } from './runner';

export type TapTest = Omit<ReportedTest, 'file'>;

/** A bare "ok" may be any script's word, so a version, a plan or a first numbered point must show too. */
const isTap = (text: string): boolean =>
  /^(not )?ok\b/m.test(text) && /^(TAP version \d+|1\.\.\d+( +#.*)?|(not )?ok 1( .*)?)\r?$/m.test(text);

function detailsOf(diagnostics: unknown): string[] {
  return Object.entries(typeof diagnostics === 'object' ? (diagnostics ?? {}) : {}).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
}

function testsIn(events: EventLog): TapTest[] {
  const tests: TapTest[] = [];
  let subtests: TapTest[] = [];
  let failure: TapTest | undefined;
  for (const [type, value] of events as [string, unknown][]) {
    if (type === 'child') subtests = testsIn(value as EventLog);
    // Producers without YAML say why in the lines after the point.
    if (failure && (type === 'comment' || type === 'extra'))
      failure.message = `${failure.message}\n${String(value).replace(/^# ?/, '').trimEnd()}`.trim();
    if (type !== 'assert') continue;
    const { ok, name, id, skip, todo, diag } = value as Omit<Result, 'diag'> & { diag: unknown };
    const title = name.trim() || `test ${id}`;
    const test: TapTest = { titles: [title], outcome: skip || todo ? 'skipped' : ok ? 'passed' : 'failed' };
    failure =
      test.outcome === 'failed' ? Object.assign(test, { message: detailsOf(diag).join('\n') }) : undefined;
    tests.push(...subtests.map((subtest) => ({ ...subtest, titles: [title, ...subtest.titles] })));
    // A parent is listed only where it fails by itself.
    if (subtests.length === 0 || (failure && subtests.every(({ outcome }) => outcome !== 'failed')))
      tests.push(test);
    subtests = [];
  }
  return tests;
}

/** For a producer whose points are assertions: each subtest is one test, and fails with its first failed assertion. */
function subtestsIn(events: EventLog): { tests: TapTest[]; assertions: TapTest[] } {
  const found = { tests: [] as TapTest[], assertions: [] as TapTest[] };
  let inner: typeof found | undefined;
  for (const [type, value] of events as [string, unknown][]) {
    if (type === 'child') inner = subtestsIn(value as EventLog);
    if (type !== 'assert') continue;
    const { ok, name, skip, todo, diag } = value as Omit<Result, 'diag'> & { diag: { type?: string } | null };
    const title = name.trim();
    const message = ok
      ? undefined
      : [`${diag?.type ?? 'AssertionError'}: ${title}`, ...detailsOf(diag)].join('\n');
    const own: TapTest = {
      titles: [title],
      outcome: skip || todo ? 'skipped' : ok ? 'passed' : 'failed',
      message,
    };
    const { tests = [], assertions = [] } = inner ?? {};
    const failure = assertions.find(({ outcome }) => outcome === 'failed');
    const isByChild = !failure && tests.some(({ outcome }) => outcome === 'failed');
    found.tests.push(...tests.map((test) => ({ ...test, titles: [title, ...test.titles] })));
    if (!inner) found.assertions.push(own);
    else if (assertions.length > 0 || tests.length === 0)
      found.tests.push(
        isByChild ? { titles: [title], outcome: 'passed' } : { ...own, message: failure?.message ?? message },
      );
    inner = undefined;
  }
  return found;
}

/** Nothing when the text holds no TAP. */
export async function readTap(
  text: string,
  unit: 'points' | 'subtests' = 'points',
): Promise<TapTest[] | undefined> {
  if (!isTap(text)) return undefined;
  const { Parser } = await import('tap-parser');
  // The parser takes one stream with one plan, and a run of several files prints many.
  const events = Parser.parse(text.replace(/\r$/gm, '').replace(/^(TAP version \d+|1\.\.\d+.*)\n/gm, ''));
  const tests = unit === 'points' ? testsIn(events) : Object.values(subtestsIn(events)).flat();
  return tests.length > 0 ? tests : undefined;
}
