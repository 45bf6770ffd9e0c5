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
const PROGRESS = 'Replaying the test that is offered';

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

/** The written test as the run reports it, if it failed. Where only the exit status is known, the output must name it. */
function failureOf({ file, titles, runner }: TestRun, run: RunResult): TestRun | undefined {
  const title = titles.at(-1) ?? '';
  const isIt = (each: TestRun): boolean =>
    runner
      ? each.file === file && each.titles.at(-1) === title
      : each.key === COMMAND_KEY && run.output.includes(title);
  return [...run.tests.values()].find((each) => each.outcome === 'failed' && isIt(each));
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
  const [there, here] = [withTexts(other, texts), withTexts(replay.change.candidate.files, texts)];
  const only = written.map(({ test }) => test);
  const first = await budget.run(PROGRESS, there, { only, mayBeWarm: true, control: here });
  const failures = new Map(
    written.flatMap((each) => {
      const failure = first && failureOf(each.test, first);
      return failure ? [[each, failure] as const] : [];
    }),
  );
  const results =
    first && (await budget.contrast(PROGRESS, { tests: [...failures.values()], there, here, first }));
  return new Map(
    [...failures]
      .filter(([, { key }]) => results?.get(key)?.kind === 'fails')
      .map(([{ witness, offer }]) => [witness, offer]),
  );
}
