// Makes a lasting test from a throwaway script, and offers it once it has failed on the base and passed on the change.
import path from 'node:path';
import { isNamedLikeTests, testFolderOf } from '../../change/sides';
import type { ParsedFile } from '../../change/source/tree';
import { Budget } from '../../lab/budget';
import { subjectOf } from '../../lab/order';
import { readText } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import { withTexts } from '../../project/store';
import type { OfferedTest } from '../../protocol/findings';
import { VARYING, type ReplayReport, type TestVerdict } from '../../protocol/replay';
import type { PlannedStep } from '../../shell/plan';
import { OWN_RUNNER, scriptFile } from '../../shell/roles';
import { outputOfCheck } from '../../shell/render';
import { quote } from '../../shell/words';
import { programName } from '../../shell/wrappers';
import type { ReviewContext } from '../context';
import { witnessRulesIn } from '../language';
import type { PrintedExpectation } from './rules';

const ALLOWED_TIME = 60_000;
const FILES_CONSIDERED = 10;
const MOST_EXPECTATIONS = 4;
/** An agent reads the test in a message. */
const LONGEST_TEST = 2500;
const INLINE_ENDINGS: [RegExp, string][] = [
  [/^python/, 'py'],
  [/^node/, 'js'],
  [/^(tsx|ts-node|bun)$/, 'ts'],
];

/** The step's script, if it is new or is not in the project. One in the line is placed in the folder where it ran. */
async function throwawayScript(
  { change, split, parser }: ReviewContext,
  { argv, directory, command }: PlannedStep,
): Promise<ParsedFile | undefined> {
  const inFolder = (name: string): string =>
    path.posix.join(relativeInside(change.root, directory) ?? '', name);
  const named = scriptFile(argv);
  if (named) {
    const file = relativeInside(change.root, path.resolve(directory, named));
    if (file === undefined)
      return parser.parse(inFolder(path.basename(named)), readText(path.resolve(directory, named)));
    const isNew = split.some((each) => each.path === file && each.status === 'added');
    return isNew && !testFolderOf(file) ? parser.parse(file, await change.candidate.read(file)) : undefined;
  }
  const flag = argv.findIndex((arg) => /^(-[ce]|--eval)$/.test(arg));
  const document = command.redirects.find(({ operator }) => operator === '<<')?.text;
  const text = flag > 0 ? argv[flag + 1] : document?.trimEnd().split('\n').slice(1, -1).join('\n');
  const ending = INLINE_ENDINGS.find(([program]) => program.test(programName(argv[0])))?.[1];
  return ending ? parser.parse(inFolder(`script.${ending}`), text) : undefined;
}

/** Of the files of tests in the script's language, one that is named after a changed file, or else lies near it. */
async function nearestTests(
  replay: ReviewContext,
  script: ParsedFile,
  changed: string,
): Promise<ParsedFile | undefined> {
  const { change, parser } = replay;
  const folders = changed.split('/').slice(0, -1);
  const score = (file: string): number =>
    10 * Number(subjectOf(file) === subjectOf(changed)) +
    folders.filter((folder, at) => file.split('/')[at] === folder).length +
    Number(isNamedLikeTests(file)) / 2 -
    file.split('/').length / 100;
  const files = [...change.candidate.files.keys()].filter(
    (file) =>
      (isNamedLikeTests(file) || testFolderOf(file)) &&
      parser.languageOf(file) === parser.languageOf(script.file) &&
      !replay.rules.commandFiles?.has(file),
  );
  for (const file of files.sort((a, b) => score(b) - score(a)).slice(0, FILES_CONSIDERED)) {
    const text = await change.candidate.read(file);
    if (text !== undefined && (await replay.testsIn(file, text)).length > 0) return parser.parse(file, text);
  }
  // Its tests may be declared in a way that only their runner knows.
  const named = files.find(isNamedLikeTests);
  return named === undefined ? undefined : parser.parse(named, await change.candidate.read(named));
}

/** What the test is to assert of the script's output. A script that fails without the change may assert for itself. */
function expectationsOf(
  { difference }: TestVerdict,
  { output }: ReplayReport,
  script: ParsedFile,
): PrintedExpectation[] {
  const linesOf = (text = ''): string[] => outputOfCheck(text).split('\n');
  const unlike = (lines: string[], others: string[], isPrinted: boolean): PrintedExpectation[] =>
    [...new Set(lines)]
      .map((line) => ({
        text: line.split(VARYING).sort((a, b) => b.length - a.length)[0] ?? '',
        isWholeLine: !line.includes(VARYING),
        isPrinted,
      }))
      .filter(
        ({ text, isWholeLine }) =>
          text.trim() && !others.some((each) => (isWholeLine ? each === text : each.includes(text))),
      );
  if (!difference)
    return /\b(assert|expect|raise|throw|exit)/.test(script.text)
      ? []
      : unlike(linesOf(output.candidate), linesOf(output.base), true);
  const printed = unlike(difference.after, linesOf(output.base), true);
  return printed.length > 0 ? printed : unlike(difference.before, linesOf(output.candidate), false);
}

/** The lines that may run a new file of tests: the one for its neighbour with the name replaced, then the project's own runner. */
async function linesFor(replay: ReviewContext, file: string, neighbour: string): Promise<string[]> {
  const { parser, change } = replay;
  const support = await parser.languageOf(neighbour)?.replay();
  const usual = (await support?.tests?.commandFor?.(change.root, [neighbour])) ?? '';
  // Some runners take a module's name, which has no ending.
  const nameIn = (each: string): string =>
    path.posix.parse(each)[usual.includes(path.posix.basename(neighbour)) ? 'base' : 'name'];
  const at = usual.lastIndexOf(nameIn(neighbour));
  const runners = [...change.candidate.files].filter(
    ([each, { mode }]) => OWN_RUNNER.test(each) && mode === '100755',
  );
  return [
    ...(at < 0 ? [] : [usual.slice(0, at) + nameIn(file) + usual.slice(at + nameIn(neighbour).length)]),
    ...runners.map(([runner]) => `./${runner} ${quote(file)}`),
  ];
}

async function failsOnlyOnBase(
  replay: ReviewContext,
  budget: Budget,
  line: string,
  texts: [string, string][],
): Promise<boolean> {
  const lab = await replay.labForLine(line);
  const [there, here] = [
    withTexts(replay.change.base.files, texts),
    withTexts(replay.change.candidate.files, texts),
  ];
  const progress = 'Replaying the test that is offered';
  const run = lab && (await budget.run(progress, here, { deadline: ALLOWED_TIME }, lab));
  if (run?.exitCode !== 0) return false;
  const tests = [...run.tests.values()].filter(({ outcome }) => outcome === 'passed');
  // The same calls have told the two states apart more than once as a script.
  const results = await budget.contrast(progress, { tests, there, here, isSteady: () => true }, lab);
  return [...(results?.values() ?? [])].some(({ kind }) => kind === 'fails');
}

async function testFrom(
  script: ParsedFile,
  expectations: PrintedExpectation[],
  replay: ReviewContext,
): Promise<OfferedTest | undefined> {
  const { production, candidate } = replay.change;
  const changed = production.find((file) => replay.parser.languageOf(file)) ?? production[0];
  const neighbour = changed ? await nearestTests(replay, script, changed) : undefined;
  const rules = witnessRulesIn(script.rules);
  if (!changed || !neighbour || !rules) return undefined;

  const subject = subjectOf(changed).replace(/^__init__$/, path.posix.basename(path.posix.dirname(changed)));
  const { file, name, code } = rules.testFromScript({ script, neighbour, subject, expectations });
  // A script may hold a secret, which must reach neither the ledger nor a test.
  if (candidate.files.has(file) || code.length > LONGEST_TEST || replay.redact(code) !== code)
    return undefined;
  const budget = new Budget(replay.lab, ALLOWED_TIME);
  for (const line of await linesFor(replay, file, neighbour.file))
    if (await failsOnlyOnBase(replay, budget, line, [[file, code]]))
      return { file, name, insertions: [{ line: 1, text: code }] };
  return undefined;
}

/** Returns undefined unless the check is a throwaway script that tells the two versions apart, and its test does too. */
export async function testFromScript(
  report: ReplayReport,
  replay: ReviewContext,
): Promise<OfferedTest | undefined> {
  const [shown] = report.tests;
  const isShown =
    report.runners.length === 0 && (report.verdict === 'differs' || report.verdict === 'evidence');
  if (!isShown || !shown || shown.runsChange === false) return undefined;
  const steps = replay.plan.steps.filter(
    ({ isCheck, role }) => isCheck && role !== 'filter' && role !== 'assertion',
  );
  for (const step of steps) {
    const script = await throwawayScript(replay, step);
    const all = script ? expectationsOf(shown, report, script) : [];
    // Several scripts share one output, whose start is most likely the first one's, and whose end is the last one's.
    const own = step === steps[0] ? all.slice(0, steps.length > 1 ? 1 : MOST_EXPECTATIONS) : all.slice(-1);
    const test = script && (await testFrom(script, own, replay));
    if (test) return test;
  }
  return undefined;
}
