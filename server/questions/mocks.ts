// Reads from the tests' source where they mock the change, and where they assert only on a mock or a snapshot.
import path from 'node:path';
import { argumentsOf, calleeOf, isCall } from '../change/source/statements';
import type { Node } from '../change/source/tree';
import type { TestVerdict, WeakAssertion } from '../protocol/replay';
import type { ExaminedHunk } from '../protocol/review';
import { failsWithoutChange } from '../protocol/verdicts';
import type { ReviewContext } from './context';
import { assertionsIn, codeOfAssertion } from './weakened/assertions';
import { TestCode } from './weakened/versions';

const MOCKS = /(^|\.)(mock|doMock|unstable_mockModule|spyOn|stub|patch|setattr)(\.(object|method|module))?$/;
const ON_SNAPSHOT =
  /\b(to(Match|Throw)\w*Snapshot|(assert|t) \. snapshot|assert_\w*snapshot|snapshot \. assert_match)\b|== snapshot\b/;
const ON_MOCK =
  /\b(to(HaveBeen|Be)\w*Called\w*|assert_(\w+_)?(called|awaited|calls?)\w*|call_(args|count)\w*|called(Once|With\w*)?|mock \. (calls|callCount)|mock_calls)\b|^verify \(.*\) \./;

/** Adds to each function that no test runs the place where a changed test replaces it, or its whole module. */
export async function withMocks(hunks: ExaminedHunk[], replay: ReviewContext): Promise<ExaminedHunk[]> {
  if (!hunks.some(({ state }) => state === 'unreached')) return hunks;
  const code = new TestCode(replay, replay.change.candidate);
  const mocks: Node[] = [];
  for (const { path: file } of replay.split.filter(({ side }) => side === 'test'))
    mocks.push(...(await code.nodesIn(file)).filter((node) => isCall(node) && MOCKS.test(calleeOf(node))));
  return hunks.map((hunk) => {
    const targets = [path.posix.parse(hunk.file).name, ...(hunk.name?.split('.') ?? [])];
    const replaces = (call: Node): boolean =>
      argumentsOf(call)
        .slice(0, 2)
        .some(({ text }) => targets.includes(/([\w-]+)(\.[cm]?[jt]sx?)?["'`]$/.exec(text)?.[1] ?? ''));
    const mock = hunk.state === 'unreached' && hunk.name ? mocks.find(replaces) : undefined;
    return mock ? { ...hunk, mockedAt: `${mock.source.file}:${mock.span.line}` } : hunk;
  });
}

function weakAssertionOf(assertions: string[], failure = ''): WeakAssertion | undefined {
  // The assertions before the snapshot held on the base, if that is where the test failed.
  const first = /snapshot/i.test(failure.split('\n')[0] ?? '')
    ? assertions.findIndex((code) => ON_SNAPSHOT.test(code))
    : 0;
  if (assertions.length === 0) return undefined;
  if (first >= 0 && assertions.slice(first).every((code) => ON_SNAPSHOT.test(code))) return 'snapshot';
  return assertions.every((code) => ON_MOCK.test(code)) ? 'mock-calls' : undefined;
}

/** Marks the tests that fail without the change only by a snapshot, or only by the calls of a mock. */
export async function withWeakAssertions(
  tests: TestVerdict[],
  replay: ReviewContext,
): Promise<TestVerdict[]> {
  const code = new TestCode(replay, replay.change.candidate);
  const runs = new Map([...replay.control.tests.values()].map((run) => [replay.redact(run.key), run]));
  const marked: TestVerdict[] = [];
  for (const test of tests) {
    const run = test.verdict && failsWithoutChange(test.verdict) ? runs.get(test.key) : undefined;
    const assertions = run?.file ? assertionsIn(await code.nodesOf(run)).map(codeOfAssertion) : [];
    // `require` asserts in Go, but in JavaScript it only loads a module.
    const own = assertions.filter(
      (each) => !/\brequire \(/.test(each) || /\b(assert\W*\.|expect \()/.test(each),
    );
    marked.push({ ...test, assertsOnly: weakAssertionOf(own, test.base?.message) });
  }
  return marked;
}
