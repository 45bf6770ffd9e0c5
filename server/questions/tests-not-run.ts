// New tests that are written, and that the check's run skipped or never reported.
import path from 'node:path';
import { isTooling } from '../change/files';
import type { TestDefinition } from '../change/language';
import { isNamedLikeTests } from '../change/sides';
import { treeOf } from '../change/tree';
import { nameOf, type TestRun } from '../lab/results';
import type { Finding } from '../protocol/findings';
import { counted } from '../protocol/wording';
import { picksByName, picksTests } from './commands';
import type { ReviewContext } from './context';
import { findingOnLines } from './findings';
import { assertionsIn } from './weakened/assertions';
import { RUNNER_SETTINGS } from './weakened/may-weaken';
import { TestCode } from './weakened/versions';

/** Whether the line itself picks some tests. What a script of the project picks is the project's own choice. */
export const isPickedByHand = ({ plan }: ReviewContext): boolean => plan.steps.some(picksTests);

/** Files in such a folder are data, or have a command of their own. */
const RUN_APART = /fixture|testdata|example|template|e2e|integration/i;

/** Whether the run left out this file, and none of the old test files nearest to it. */
function isOnlyFileLeftOut(
  file: string,
  before: TestCode,
  { control, change, split }: ReviewContext,
): boolean {
  const ran = new Set([...control.tests.values()].map((test) => test.file));
  const others = [...change.candidate.files.keys()].filter(
    (other) =>
      path.extname(other) === path.extname(file) &&
      (ran.has(other) || (isNamedLikeTests(other) && before.tree.files.has(other))),
  );
  const beside = others.filter((other) => path.posix.dirname(other) === path.posix.dirname(file));
  // The first tests in a folder may come with a new command.
  const mayRunApart =
    RUN_APART.test(file) || split.some((each) => isTooling(each.path) || RUNNER_SETTINGS.test(each.path));
  const nearest = beside.length > 0 || mayRunApart || !isNamedLikeTests(file) ? beside : others;
  return nearest.length > 0 && nearest.every((other) => ran.has(other));
}

/** Maps each reason to the file's tests that did not run for it. */
async function idleTestsIn(
  file: string,
  before: TestCode,
  after: TestCode,
  replay: ReviewContext,
): Promise<Map<string, TestDefinition[]>> {
  const reported = [...replay.control.tests.values()];
  const inFile = reported.filter((test) => test.file === file);
  const places = await Promise.all(inFile.map(async (test) => (await after.definitions.find(test))?.line));
  const [written, old] = [await after.testsIn(file), (await before.testsIn(file)).map(nameOf)];
  const command = JSON.stringify(replay.shownCheck);
  // A test of a base class or a helper may be reported under another file.
  const runsOf = ({ line, titles }: TestDefinition): TestRun[] => [
    ...inFile.filter((_, at) => places[at] === line),
    ...reported.filter((test) => test.titles.at(-1)?.replace(/[[(].*/s, '') === titles.at(-1)),
  ];
  const isSkipped = (runs: TestRun[]): boolean =>
    runs.length > 0 && runs.every(({ outcome }) => outcome === 'skipped');

  function reasonFor(test: TestDefinition): string | undefined {
    const name = nameOf(test);
    const namesakes = written.filter((other) => nameOf(other) === name);
    const hasNewNamesake = namesakes.length > old.filter((other) => other === name).length;
    const runsOnce = inFile.filter((run) => nameOf(run) === name).length === 1;
    if (hasNewNamesake && runsOnce && test !== namesakes.at(-1))
      return `A later test of the same name, on line ${namesakes.at(-1)?.line}, replaces it. Rename one of them.`;
    if (old.includes(name) || replay.plan.steps.some(picksByName)) return undefined;
    const runs = runsOf(test);
    if (isSkipped(runs.length > 0 ? runs : inFile))
      return `It is skipped in ${command}. Remove what makes it skip.`;
    if (runs.length > 0) return undefined;
    // With no test of the file reported, or an old one missing too, the command may not be meant to run this one.
    const isLeftOut =
      inFile.length > 0
        ? !name.includes('*') &&
          written.every((other) => !old.includes(nameOf(other)) || runsOf(other).length > 0)
        : !replay.stage && !isPickedByHand(replay) && isOnlyFileLeftOut(file, before, replay);
    return isLeftOut
      ? `${command} runs other tests, but skips or never collects this one. Make the command run it.`
      : undefined;
  }

  const idle = new Map<string, TestDefinition[]>();
  for (const test of written) {
    const isSubtest = written.some((other) => other.line < test.line && test.endLine <= other.endLine);
    const reason = isSubtest ? undefined : reasonFor(test);
    // What asserts nothing is a note of a test to write, or a helper that is only named like a test.
    if (reason && assertionsIn(await after.nodesIn(file, test)).length > 0)
      idle.set(reason, [...(idle.get(reason) ?? []), test]);
  }
  return idle;
}

export async function findTestsNotRun(replay: ReviewContext): Promise<Finding[]> {
  const { control, split, store, base, change } = replay;
  // A run that failed may have stopped early, and without a runner no test is reported.
  if (control.exitCode !== 0 || control.runners.length === 0 || control.loadErrors.length > 0) return [];
  const before = new TestCode(replay, treeOf(store, await store.files(base.commit)));
  const after = new TestCode(replay, change.candidate);
  const files = split.filter(({ side }) => side === 'test' || side === 'both');
  const deleted = await Promise.all(
    files.filter(({ status }) => status === 'deleted').map(({ path: file }) => before.testsIn(file)),
  );
  const moved = new Set(deleted.flat().map(nameOf));
  const findings: Finding[] = [];
  for (const { path: file } of files) {
    for (const [reason, tests] of await idleTestsIn(file, before, after, replay)) {
      const [first, ...others] = tests.filter((test) => !moved.has(nameOf(test)));
      if (!first) continue;
      const name = first.titles.at(-1) ?? '';
      const more =
        others.length > 0 ? ` The same goes for ${counted(others.length, 'more test')} in this file.` : '';
      const about = { file, name, message: `The test "${name}" does not run. ${reason}${more}` };
      findings.push(
        findingOnLines(
          'test-not-run',
          about,
          { line: first.line, endLine: first.line },
          (await after.tree.read(file)) ?? '',
        ),
      );
    }
  }
  return findings;
}
