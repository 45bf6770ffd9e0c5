// Writes witnesses as tests, and replays those.
import { insertion, withEdits } from '../../change/edits';
import type { ParsedFile } from '../../change/source/tree';
import { isTestFile } from '../../change/split';
import { COMMAND_KEY, keyOf, nameOf, type RunResult, type TestRun } from '../../lab/results';
import { withTexts, type FileSet } from '../../project/store';
import type { OfferedTest } from '../../protocol/findings';
import type { Budget } from '../../lab/budget';
import type { ReviewContext } from '../context';
import { witnessRulesIn } from '../language';
import { filesNaming } from './naming';
import type { Witness } from './witness';

const FILES_CONSIDERED = 20;

/** Of the files that the check runs, one that names the function, and that the change edits if there is such. */
async function homeFor(
  replay: ReviewContext,
  witness: Witness,
  tests: TestRun[],
): Promise<ParsedFile | undefined> {
  const naming = await filesNaming(replay, witness);
  const ran = tests.some(({ runner }) => runner) ? [...new Set(tests.map(({ file }) => file))] : naming;
  const score = (file: string): number =>
    2 * Number(naming.includes(file)) + Number(replay.split.some(({ path }) => path === file));
  for (const file of ran.toSorted((a, b) => score(b) - score(a)).slice(0, FILES_CONSIDERED)) {
    const text = await replay.change.candidate.read(file);
    const isHome =
      text !== undefined &&
      (await isTestFile(file, replay.change.candidate, replay.rules)) &&
      (await replay.testsIn(file, text)).length > 0;
    const source = isHome ? await replay.parser.parse(file, text) : undefined;
    if (witnessRulesIn(source?.rules) === witness.target.rules) return source;
  }
  return undefined;
}

/** The tests that fail on `other` and then pass on the candidate, by their witnesses. */
export async function offerTests(
  replay: ReviewContext,
  budget: Budget,
  witnesses: Witness[],
  { files: other, tests }: { files: FileSet; tests: TestRun[] },
): Promise<Map<Witness, OfferedTest>> {
  const written: { witness: Witness; home: ParsedFile; test: TestRun; offer: OfferedTest }[] = [];
  for (const witness of witnesses) {
    const { result } = witness;
    if ('object' in result) continue;
    const home = await homeFor(replay, witness, tests);
    const sibling = tests.find(({ file }) => file === home?.file) ?? tests[0];
    // An exit status speaks for one test only.
    if (!home || !sibling || (!sibling.runner && written.length > 0)) continue;
    const serial = written.filter((each) => each.witness.fn.name === witness.fn.name).length;
    const { titles, insertions } = witness.target.rules.writeTest({ ...witness, result }, home, serial);
    const { file, text } = home;
    const ending = text.includes('\r\n') ? '\r\n' : '\n';
    const own = insertions.map((each) => ({ ...each, text: each.text.replaceAll('\n', ending) }));
    const test = {
      file,
      titles,
      runner: sibling.runner,
      key: keyOf({ file, titles }),
      occurrence: 0,
      outcome: sibling.outcome,
    };
    written.push({ witness, home, test, offer: { file, name: nameOf(test), insertions: own } });
  }
  if (written.length === 0) return new Map();

  const texts = [...new Map(written.map(({ home }) => [home.file, home])).values()].map(
    (home): [string, string] => {
      const all = written.flatMap(({ offer }) => (offer.file === home.file ? offer.insertions : []));
      const distinct = [...new Map(all.map((each) => [each.text, each])).values()];
      return [
        home.file,
        withEdits(
          home.text,
          distinct.map(({ line, text }) => insertion(home.startOfLine(line), text)),
        ),
      ];
    },
  );
  const control = withTexts(replay.change.candidate.files, texts);
  const runOn = (files: FileSet): Promise<RunResult | undefined> =>
    budget.run('Replaying the test that is offered', files, {
      only: written.map(({ test }) => test),
      mayBeWarm: true,
      control,
    });
  // The candidate goes last, so that a result which depends on the clock has had the most time to change.
  const [before, after] = [await runOn(withTexts(other, texts)), await runOn(control)];
  const outcomeIn = (run: RunResult | undefined, { file, titles, runner }: TestRun): string | undefined =>
    (runner
      ? [...(run?.tests.values() ?? [])].find(
          (each) => each.file === file && each.titles.at(-1) === titles.at(-1),
        )
      : run?.tests.get(COMMAND_KEY)
    )?.outcome;
  // Where only the exit status is known, the failure must at least name the new test.
  const isAttributed =
    replay.control.runners.length !== 0 || before?.output.includes(written[0]?.test.titles.at(-1) ?? '');
  return new Map(
    written
      .filter(
        ({ test }) =>
          isAttributed && outcomeIn(before, test) === 'failed' && outcomeIn(after, test) === 'passed',
      )
      .map(({ witness, offer }) => [witness, offer]),
  );
}
