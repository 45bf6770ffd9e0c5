// The commands that the gate tries when it is given none.
import path from 'node:path';
import type { DependencyChange } from '../../change/dependencies';
import { isNamedLikeTests } from '../../change/sides';
import { SourceParser } from '../../change/source/parser';
import { changesProduction } from '../../change/split';
import type { Change } from '../../change/tree';
import { planIn } from '../../lab/prepare';
import { LANGUAGES } from '../../languages';
import { Ledger } from '../../ledger/ledger';
import type { Config } from '../../project/config';
import type { ObjectStore } from '../../project/store';
import type { ChangedFile } from '../../protocol/replay';
import { joinedLine, picksTests, TestCommandFinder, type TestCommand } from '../../questions/commands';
import type { CheckPlan } from '../../shell/plan';
import { REDACTED } from '../../shell/secrets';
import { commandForTestFiles } from '../suggestions';

const MOST_COMMANDS = 4;
const RECENT_CHECKS = 200;
/** A suite of more files than this is too slow to run many times over, so its changed files go first. */
const LARGE_SUITE = 60;

/** A line that starts at the root. */
export interface GateCommand {
  line: string;
  /** Where it was found. Absent for one that a person gave, which is never doubted. */
  source?: string;
  /** The same for the changed test files alone. */
  narrowed?: string;
  /** It is such a line. */
  isSubset?: boolean;
}

export interface ChangeUnderGate {
  store: ObjectStore;
  trees: Pick<Change, 'base' | 'candidate'>;
  changes: ChangedFile[];
  packageLists: DependencyChange[];
  config: Config;
  env: NodeJS.ProcessEnv;
}

const isTestSide = ({ side }: ChangedFile): boolean => side === 'test' || side === 'both';

/** The files whose change a run could say something about. */
function filesAtStake({ changes, packageLists }: ChangeUnderGate): string[] {
  const files = changes.filter((each) => changesProduction(each) || each.mayBeRead || isTestSide(each));
  return [...new Set([...files, ...packageLists].map((each) => each.path))];
}

/** Whether the change may affect tests outside `testFiles`, as one to a helper, a fixture or a dependency may. */
async function affectsOtherTests(
  { changes, trees, packageLists }: ChangeUnderGate,
  testFiles: string[],
): Promise<boolean> {
  const parser = new SourceParser(LANGUAGES);
  for (const { path: file, status } of changes.filter(isTestSide)) {
    if (status === 'added' || testFiles.includes(file)) continue;
    const before = await parser.parse(file, await trees.base.read(file));
    const after = await parser.parse(file, await trees.candidate.read(file));
    if (!before || before.root.code !== after?.root.code) return true;
  }
  return packageLists.some(({ altersOld }) => altersOld);
}

/** The newest line that passed in this project, ran whole suites, and ran them for all of these files. */
async function seenToPass({ store, env }: ChangeUnderGate, files: string[]): Promise<CheckPlan | undefined> {
  const { root } = store.repository;
  const passed = new Ledger(store.repository)
    .checks(RECENT_CHECKS)
    .filter(
      (check) => check.observed && check.passed && !check.isSubset && (check.kind ?? 'tests') === 'tests',
    );
  for (const line of new Set(passed.map(({ steps }) => steps).filter((steps) => !steps.includes(REDACTED)))) {
    const { plan } = await planIn(LANGUAGES, root, line, root, env);
    if (plan?.kind !== 'tests' || plan.obstacle || plan.invocations.some(picksTests)) continue;
    const serves = async (file: string): Promise<boolean> => {
      const runners = (await LANGUAGES.find((language) => language.owns(file))?.replay())?.runners;
      return plan.invocations.some(
        ({ runner, directory }) =>
          path.join(root, file).startsWith(directory + path.sep) &&
          (!runner || !runners || runners.some(({ name }) => name === runner)),
      );
    };
    if ((await Promise.all(files.map(serves))).every(Boolean)) return plan;
  }
  return undefined;
}

/** Nothing for a line of several steps, to whose end no file can be added. */
async function narrowedPlan(
  root: string,
  { source, steps, invocations, directory }: CheckPlan,
  testFiles: string[],
): Promise<string | undefined> {
  const language = LANGUAGES.find((each) => testFiles.every((file) => each.owns(file)));
  if (!language || steps.length > 1 || directory !== root) return undefined;
  return narrowedLine(root, [{ line: source.line, folder: '', language, invocations }], testFiles);
}

/** `testFiles` hold the tests that the change adds or edits. */
async function narrowedLine(
  root: string,
  commands: Omit<TestCommand, 'source'>[],
  testFiles: string[],
): Promise<string | undefined> {
  const rules = await Promise.all(
    commands.map(async ({ language }) => (await language.review?.())?.commands),
  );
  if (commands.every(({ isConvention }, at) => isConvention && !rules[at]?.narrow))
    return commandForTestFiles(root, testFiles);
  const parts: Pick<TestCommand, 'line' | 'folder'>[] = [];
  for (const [at, { line, folder, language, invocations }] of commands.entries()) {
    const files = testFiles
      .filter((file) => language.owns(file) && file.startsWith(folder && `${folder}/`))
      .map((file) => path.posix.relative(folder, file));
    const runner = invocations.length === 1 ? invocations[0]?.runner : undefined;
    const narrowed = runner && rules[at]?.narrow?.(line, runner, files);
    if (files.length > 0) parts.push({ line: narrowed ?? line, folder });
  }
  return joinedLine(parts) || undefined;
}

/** In the order to try them. Nothing when the change leaves nothing to run. */
export async function commandsFor(
  change: ChangeUnderGate,
  testFiles: string[],
): Promise<GateCommand[] | undefined> {
  const { store, trees, config, env } = change;
  const { root } = store.repository;
  const files = filesAtStake(change);
  if (files.length === 0) return undefined;
  if (config.command) return [{ line: config.command }];

  const projects = await new TestCommandFinder(LANGUAGES, root, trees.candidate, env).commandsFor(files);
  const suite = [...trees.candidate.files.keys()].filter(isNamedLikeTests);
  const isLarge = suite.length > LARGE_SUITE;
  const mayNarrow = isLarge && testFiles.length > 0 && !(await affectsOtherTests(change, testFiles));
  const seen = await seenToPass(change, files);
  const commands: GateCommand[] = [];
  if (seen) {
    const narrowed = mayNarrow ? await narrowedPlan(root, seen, testFiles) : undefined;
    commands.push({ line: seen.source.line, source: 'a run that passed here', narrowed });
  }
  for (let at = 0; projects.some((each) => each[at]) && at < MOST_COMMANDS; at += 1) {
    const chosen = projects.flatMap((each) => each[at] ?? each.at(-1) ?? []);
    commands.push({
      line: joinedLine(chosen),
      source: [...new Set(chosen.map(({ source }) => source))].join(' and '),
      narrowed: mayNarrow ? await narrowedLine(root, chosen, testFiles) : undefined,
    });
  }
  const usual = commands.length === 0 && !isLarge ? await commandForTestFiles(root, suite) : undefined;
  if (usual) commands.push({ line: usual, source: 'the test files' });
  return commands.filter(({ line }, at) => commands.findIndex((other) => other.line === line) === at);
}
