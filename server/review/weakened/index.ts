import { globMatcher } from '../../project/config';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import { headline, nameOf, treeOf, type TestRun } from '../../replay/follow-up';
import type { ReviewContext } from '../context';
import type { Budget } from '../budget';
import { findingOnLines } from '../findings';
import { FateFinder, presentTests, type Fate } from './fate';
import { mayWeaken } from './may-weaken';
import { OldTests } from './old-tests';
import { removedNames, usesAny } from './removed-api';
import { TestCode } from './versions';

const DEEDS: Record<Fate, string> = {
  skipped: 'skips it',
  deleted: 'deletes it',
  deselected: 'keeps it from running',
  loosened: 'edits it to pass with or without the fix',
};

/** The old tests that fail on the candidate, and that the change put out of the way. */
export async function findWeakenedTests(
  report: ReplayReport,
  replay: ReviewContext,
  budget: Budget,
): Promise<{ findings: Finding[]; notes: string[] }> {
  const { store, base, split, change, config } = replay;
  const isIgnored = globMatcher(config.ignore);
  const edited = split.filter(({ side }) => side === 'test' || side === 'both').map(({ path }) => path);
  if (edited.length === 0 || report.verdict === 'inconclusive') return { findings: [], notes: [] };
  const baseFiles = await store.files(base.commit);
  const [before, after] = [
    new TestCode(replay, treeOf(store, baseFiles)),
    new TestCode(replay, change.candidate),
  ];
  const present = presentTests(report, replay);
  const touched: string[] = [];
  for (const file of edited) if (await mayWeaken(file, before, after)) touched.push(file);
  if (touched.length === 0) return { findings: [], notes: [] };

  const old = new OldTests(replay, budget, await replay.withOldTests());
  const fates = new FateFinder(before, after, edited, present, old.reported);
  const removed = await removedNames(replay.parser, change);
  // Seen from the old tests, a removed name is what a new name is to the new ones.
  const backwards = { ...change, base: treeOf(store, old.files), candidate: before.tree };
  const isSuspect = async (test: TestRun): Promise<boolean> => {
    if (!baseFiles.has(test.file) || isIgnored(test.file)) return false;
    const failure = {
      message: test.message ?? '',
      file: test.file,
      source: await before.definitions.sourceOf(test),
      atLoad: false,
    };
    if (!(await replay.isBehaviour(failure, backwards)) || usesAny(await before.nodesOf(test), removed))
      return false;
    return (await fates.of(test)) !== undefined;
  };
  await old.runCheck(isSuspect);

  const leftOut: string[] = [];
  const ranFiles = new Set([...old.reported.values()].map(({ file }) => file));
  for (const file of touched)
    if (
      !ranFiles.has(file) &&
      (await before.testsIn(file)).length > 0 &&
      !present.some(({ test }) => test.file === file)
    )
      leftOut.push(file);
  if (leftOut.length > 0) await old.runFiles(leftOut, present, isSuspect);

  const findings = new Map<string, Finding>();
  for (const test of old.failing) {
    const fate = await fates.of(test);
    // A parent fails with its subtest, and says no more.
    const isParent = old.failing.some(
      (other) => other.file === test.file && nameOf(other).startsWith(`${nameOf(test)} > `),
    );
    if (!fate || isParent) continue;
    const text = (await after.tree.read(test.file)) ?? (await before.tree.read(test.file)) ?? '';
    const written = (await after.definitionNamed(test)) ?? (await before.definitions.find(test));
    const line = Math.min(written?.line ?? test.line ?? 1, text.trimEnd().split('\n').length);
    const name = replay.redact(nameOf(test));
    const how = headline(test.message).replace(/[.:]$/, '');
    const message = `"${name}" as the base has it fails with the change${how && ` (${how})`}, and the change ${DEEDS[fate]}. Make it pass again, or have it expect the new behaviour.`;
    findings.set(
      test.key,
      findingOnLines('weakened-test', { file: test.file, name, message }, { line, endLine: line }, text),
    );
  }
  return {
    findings: [...findings.values()],
    notes: old.isCutShort
      ? [`The edited tests were not all checked for being weakened. ${budget.excuse}`]
      : [],
  };
}
